"""Visual words and pooled region features."""
