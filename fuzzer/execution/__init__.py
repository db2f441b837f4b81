"""Running cases in sandboxes, on one target or on a pair."""
