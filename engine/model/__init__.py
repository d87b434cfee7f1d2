"""A trained model: its file, its words, and how its topics relate to another model's."""
