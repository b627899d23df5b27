"""Skip-gram with negative sampling, and its two engines."""
