"""Explains a failure by its twins: cases that differ from it in one thing, and pass."""
