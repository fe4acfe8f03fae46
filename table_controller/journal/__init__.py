"""The append-only, hash-chained log, and the evidence pictures."""
