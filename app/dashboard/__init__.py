"""The pages for browsers: the dashboard and /docs."""
