"""A campaign on this machine alone, without a broker."""
