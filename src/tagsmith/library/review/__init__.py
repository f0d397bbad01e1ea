"""A library that stays in memory, to be searched and reviewed while it is indexed in the background."""
