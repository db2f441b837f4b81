"""The functions of the public Python API."""
