"""Models that are not in the papers."""
