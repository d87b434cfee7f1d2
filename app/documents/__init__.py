"""Stored documents: their θ and tags, search, trends, impact and their map."""
