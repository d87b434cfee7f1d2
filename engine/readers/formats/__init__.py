"""A reader for each file format, which yields records. `detection` chooses among them."""
