"""The ways in which something gets on the record: sealing drafts, adding measurements, importing runs."""
