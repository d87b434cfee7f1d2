"""Whether a clause praises, complains or does neither."""
