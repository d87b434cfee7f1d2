"""What all routes share: access, errors, limits, paging, monitoring and the writing of answers."""
