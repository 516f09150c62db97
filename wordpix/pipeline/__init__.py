"""What DVC and make call: `python -m wordpix.pipeline`."""

WATCH = "data/watched/lock"  # see `sources`
