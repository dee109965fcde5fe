"""The only writer of records: digests, seals and their order. It yields frozen studies."""
