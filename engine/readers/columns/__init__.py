"""What the columns of the records are: which holds the text, the id and the date."""
