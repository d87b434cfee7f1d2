"""Categories from names and examples, through HTTP, and SetFit on the same examples."""
