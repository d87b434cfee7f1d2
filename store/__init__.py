"""What the API and the workers share: settings, tables, jobs, arrays and Redis."""
