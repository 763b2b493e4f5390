"""One page a file: layout and wording, with no algorithm and no SQL."""
