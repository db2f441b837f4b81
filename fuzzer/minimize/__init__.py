"""From a failure to a finding: confirm it, simplify it, and learn what it needs."""
