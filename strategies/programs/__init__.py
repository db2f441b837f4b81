"""Drawing programs, and editing them."""
