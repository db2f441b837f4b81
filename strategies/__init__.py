"""What to try: cases, the operator catalogue and the Hypothesis strategies."""
