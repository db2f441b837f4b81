"""Judging the two outcomes of a case. Nothing here starts a process."""
