"""From pixels to blobs: reading, normalized cuts and region features."""
