"""Turns the files that people already have into the canonical table. `pipeline` is the way in."""
