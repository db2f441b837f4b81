"""What a case is, and what an operator's declaration says."""
