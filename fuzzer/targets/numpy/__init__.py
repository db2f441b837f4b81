"""NumPy, as a second opinion on values. It has neither gradients nor bfloat16."""
