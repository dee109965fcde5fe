"""Pushes a built site to the branch that a static host serves."""
