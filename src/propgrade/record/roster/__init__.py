"""Who is who, for the whole course."""
