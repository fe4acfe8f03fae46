"""What is kept of each round: revisions, corrections, rulings and remedies. The outside calls `referee`."""
