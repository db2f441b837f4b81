"""PyTorch's own calls, for a library that claims to run them word for word."""
