"""Training with PyTorch Lightning: its settings, the trainer, one base module and one runner of fits.

`settings`, `optimisation`, `history` and `checks` can be imported without Lightning, which takes seconds to load.
"""
