"""What a failure needs: the facts that identify it, and the conditions that predict it."""
