"""Running text in any format."""
