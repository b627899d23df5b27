"""What a change run shows."""
