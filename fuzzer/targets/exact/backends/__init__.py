"""The ways to run it."""
