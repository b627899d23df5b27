"""The classifiers that the WSD models fit: a logistic regression, and linear heads on an encoder."""
