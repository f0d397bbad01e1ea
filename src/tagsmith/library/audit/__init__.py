"""Find keywords that are probably wrong or missing."""
