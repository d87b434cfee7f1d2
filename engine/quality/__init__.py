"""How good a model is, and which topics to fix. A measure that is undefined for a topic is NaN."""
