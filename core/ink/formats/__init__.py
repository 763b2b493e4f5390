"""One reader a file. `core.ink.reading.FORMATS` lists them."""
