"""Writing findings and results for people and for other programs."""
