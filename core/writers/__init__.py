"""Who wrote it: writer verification and identification."""
