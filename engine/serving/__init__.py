"""What applications ask of a trained model: tags, rankings, segments, maps, trends and files."""
