"""Files in, documents out. `engine.readers.reading.read` is the way in."""
