"""Scanned and photographed pages: reading them, and parting the ink from the paper."""
