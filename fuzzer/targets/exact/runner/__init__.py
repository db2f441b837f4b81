"""What runs in its sandbox."""
