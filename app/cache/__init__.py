"""What the API keeps in memory: models, stored tags and metadata."""
