"""Jobs: work in the background."""
