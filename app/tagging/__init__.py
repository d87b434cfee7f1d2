"""The topics of new text."""
