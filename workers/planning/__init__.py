"""Cutting campaigns into shards, and keeping every free slot supplied."""
