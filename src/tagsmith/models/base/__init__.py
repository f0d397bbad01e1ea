"""The estimator base class, input validation and shared utilities."""
