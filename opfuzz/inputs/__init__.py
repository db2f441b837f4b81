"""Reading what users type, and the files that they write."""
