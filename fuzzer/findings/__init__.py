"""What a finding is, and when two are the same bug."""
