"""The protocol and the pipeline around the models."""
