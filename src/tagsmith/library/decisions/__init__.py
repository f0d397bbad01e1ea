"""The user's decisions on single words, and the rules that depend on them."""
