"""What differs by language: stop words, orthography and lemmas."""
