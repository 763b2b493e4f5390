"""Finding styles: arrays in, arrays and frozen dataclasses out."""
