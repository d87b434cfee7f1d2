"""Answers from a tagged corpus: impact, trends, search and the map of documents."""
