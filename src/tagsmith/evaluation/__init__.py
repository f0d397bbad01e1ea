"""Datasets, annotation metrics, method comparisons and the HTML report."""
