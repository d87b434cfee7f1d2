"""The `contopic` command."""
