"""Files in, documents out. `engine.text.readers.reading.read` is the way in."""
