"""Intervals and power: numbers in, numbers out. docs/methods.md gives every formula."""
