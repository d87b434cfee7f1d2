"""Stored documents: their θ and tags, search and trends."""
