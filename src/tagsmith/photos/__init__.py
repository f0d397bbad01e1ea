"""Finding, identifying and decoding photo files."""
