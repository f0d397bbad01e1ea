"""A conditional random field that refines the scores of another model."""
