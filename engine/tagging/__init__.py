"""What a model says of text: tags, segments, passages and trends."""
