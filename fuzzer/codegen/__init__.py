"""Source text for any library: literals, calls, and copies of our own functions."""
