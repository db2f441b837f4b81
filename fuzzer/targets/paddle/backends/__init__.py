"""The ways to run Paddle. Each module has a `BACKEND`."""
