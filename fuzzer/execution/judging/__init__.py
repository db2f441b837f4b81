"""The stages through which a pair passes its trials."""
