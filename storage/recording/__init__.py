"""What a running shard reads and writes."""
