"""The costly pipeline steps. Each module has a `run(study)` that writes under `data/`."""
