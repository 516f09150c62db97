"""`make bench`: each job timed beside its peer, in one run."""
