"""The schema of each experiment's section of params.yaml."""
