"""Frozen and tunable transformer encoders, which turn a target's span of characters into a vector."""
