"""Contextual EM. Needs only JAX and NumPy."""
