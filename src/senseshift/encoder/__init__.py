"""From character spans to subwords and their vectors."""
