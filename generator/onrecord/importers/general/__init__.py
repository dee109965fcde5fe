"""Formats that hold any table, with no meaning of their own."""
