"""The comparison bit for bit."""
