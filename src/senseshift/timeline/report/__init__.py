"""What a timeline shows."""
