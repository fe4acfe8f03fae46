"""People, roles and their hashed secrets."""
