"""Operators for one field each: images, graphs and sound, and the metrics of models."""
