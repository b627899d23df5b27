"""What a WSD run shows."""
