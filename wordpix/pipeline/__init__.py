"""What DVC and make call: `python -m wordpix.pipeline`."""
