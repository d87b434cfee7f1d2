"""Grouping texts by subject: embedding, linking, clustering, and merging by Ward's method."""
