"""Models: training, aliases, import and export."""
