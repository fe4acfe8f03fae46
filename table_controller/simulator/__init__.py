"""A dealer, players, a shoe and a felt, all simulated."""
