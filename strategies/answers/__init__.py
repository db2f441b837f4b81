"""Which results count as right, where an API allows more than one."""
