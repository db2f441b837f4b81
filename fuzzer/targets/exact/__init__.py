"""Elementwise functions and their derivatives in arbitrary precision, by mpmath."""
