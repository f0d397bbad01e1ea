"""Scikit-learn estimators that map photo features to word scores. ``base.estimator`` defines their interface."""
