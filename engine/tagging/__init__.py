"""What a model says of text: tags, segments and fit, and how they are stored."""
