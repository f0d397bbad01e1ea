"""Models that propagate labels from similar photos."""
