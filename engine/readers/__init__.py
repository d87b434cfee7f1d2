"""Files in, documents out. `read_files.read` is the way in."""
