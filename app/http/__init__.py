"""What all routes share: access, errors, limits, paging and the writing of answers."""
