"""What people change by hand: a log of edits, laid over any run of a dataset."""
