"""The findings as text: claims, verdicts, the overview, and exported tables."""
