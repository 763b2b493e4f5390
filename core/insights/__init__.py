"""Using the styles: evidence, audit, coverage and profiles."""
