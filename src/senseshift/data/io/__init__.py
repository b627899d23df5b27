"""From paths and addresses to text."""
