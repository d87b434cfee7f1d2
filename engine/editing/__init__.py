"""Changing a model's topics: edits, new themes, and handing indexes on from one model to the next."""
