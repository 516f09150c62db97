"""Annotate, search and browse a folder of photographs."""
