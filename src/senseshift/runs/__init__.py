"""Commands, job life cycle and tracking: the only package that knows Hydra and MLflow."""
