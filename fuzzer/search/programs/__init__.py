"""What a search for programs needs beyond one for single calls."""
