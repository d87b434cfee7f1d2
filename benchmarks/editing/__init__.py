"""Edits, descent and discoveries, through HTTP."""
