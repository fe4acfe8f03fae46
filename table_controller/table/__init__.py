"""One table's service."""
