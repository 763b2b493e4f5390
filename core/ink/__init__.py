"""Pen ink: the collection, its readers and writers, and the synthetic demo."""
