"""Draws the companion as plain files, and hands them to MkDocs or writes them out."""
