"""Corpora: the documents that users upload."""
