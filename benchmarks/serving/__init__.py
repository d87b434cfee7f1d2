"""How fast the service answers, and how well it cuts text into segments."""
