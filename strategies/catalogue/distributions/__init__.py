"""Probability distributions, and the transforms between them."""
