"""Datasets, or a whole workspace, as one file of data. docs/reports.md records the format."""
