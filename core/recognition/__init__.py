"""The character recogniser."""
