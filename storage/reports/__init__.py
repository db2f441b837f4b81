"""Summaries for the pages and for `opfuzz ops`."""
