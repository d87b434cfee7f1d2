"""Health, metrics and the page that describes the API."""
