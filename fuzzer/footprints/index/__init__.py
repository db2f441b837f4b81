"""Reads a build's files into functions and blocks, once."""
