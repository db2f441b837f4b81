"""What a finding is, when two are the same bug, and how one is named and ranked."""
