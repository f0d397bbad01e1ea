"""Data sets, libraries, timing and output for the benchmarks and scripts."""
