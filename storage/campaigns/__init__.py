"""The plan of each campaign, and how far it has come."""
