"""Minimizing a program, and learning which operators can fill each of its roles."""
