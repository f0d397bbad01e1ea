"""Hidden Markov models of block grids."""
