"""What stands round a message and is not about its subject: threads, signatures, disclaimers, forms."""
