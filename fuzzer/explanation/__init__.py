"""What people read of a finding: its title, why it is wrong, where it lives, and how much it matters."""
