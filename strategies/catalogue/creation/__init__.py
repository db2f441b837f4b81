"""Operators that make or refill a tensor."""
