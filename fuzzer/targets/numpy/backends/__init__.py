"""The ways to run NumPy. Each module has a `BACKEND`."""
