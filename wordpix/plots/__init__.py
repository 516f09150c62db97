"""A table in, a figure out: one file a subject, and the style."""
