"""What was computed before: its keys, its store, and remembered tables."""
