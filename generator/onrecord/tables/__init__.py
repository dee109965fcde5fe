"""The canonical table, and the DuckDB queries over it."""
