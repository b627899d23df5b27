"""Tables in any format."""
