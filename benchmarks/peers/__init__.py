"""Baselines built from third-party libraries, for comparison with tagsmith."""
