"""Publish pre-registered measurement records that a stranger can recompute."""
