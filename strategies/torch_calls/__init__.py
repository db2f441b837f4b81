"""Single calls in PyTorch's own words, and the ways in which each can be spelled."""
