"""What users write: one model for each kind of record, and the reading of their YAML."""
