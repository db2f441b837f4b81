"""Elementwise operators, reductions, scans, sorting and statistics."""
