"""Which cases run, and the loop that turns their failures into findings."""
