"""The study's named data: one file and one record for each reader that params.yaml can name."""
