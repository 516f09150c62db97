"""Collections as they are stored, one file a format."""
