"""One reader a file. `known.FORMATS` lists them."""
