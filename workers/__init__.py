"""Spread it: campaigns, shards and the processes that run them."""
