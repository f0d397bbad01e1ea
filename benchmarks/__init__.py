"""Benchmarks. Run one from the repository root as a module, such as ``python -m benchmarks.accuracy``."""
