"""The ways to run PyTorch. Each module has a `BACKEND`."""
