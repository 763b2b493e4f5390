"""Words, lines and pages cut into characters."""
