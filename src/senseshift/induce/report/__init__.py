"""What induced senses show."""
