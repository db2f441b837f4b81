"""Calls that were traced from real programs, in the line format of PaddleAPITest."""
