"""Telling people what a campaign came to."""
