"""For each sort of case: how a failure of it is minimized, and how its trigger is found."""
