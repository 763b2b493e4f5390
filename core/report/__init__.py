"""Showing results: glyphs, charts and HTML for both the pages and the report, and exports."""
