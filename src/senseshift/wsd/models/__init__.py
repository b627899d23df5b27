"""The built-in WSD models, which are the options of the config group `model`."""
