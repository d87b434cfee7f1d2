"""Makes a vocabulary from a corpus, and encodes the corpus with it. `encoding.encode` runs the steps."""
