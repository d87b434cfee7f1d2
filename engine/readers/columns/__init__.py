"""What the columns are: `roles` finds the text, the id and the date, and `settling` the others' types."""
