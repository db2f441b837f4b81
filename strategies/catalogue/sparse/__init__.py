"""Sparse tensors. A case holds the dense tensor, and the dense call is the reference."""
