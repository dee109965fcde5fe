"""The published JSON. Pages are drawn from it and from nothing else."""
