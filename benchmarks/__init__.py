"""Side-by-side measurements. Each module is a command that prints Markdown tables."""
