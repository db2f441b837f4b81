"""What was found: evidence, statuses, groups, and the queries on them."""
