"""Models: training, aliases, lineage, edits, discoveries, import and export."""
