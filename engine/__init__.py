"""Text in, topics out. Knows no database, queue or HTTP."""
