"""A model's topics: their words, labels and examples."""
