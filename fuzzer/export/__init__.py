"""A finding as a script or a test that runs without opfuzz."""
