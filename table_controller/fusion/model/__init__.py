"""The likelihoods that the search weighs accounts by.

A cost is minus the natural logarithm of a chance, or of a density in millimetres, seconds or degrees. So
costs add, and an account that costs 7 more than another is about a thousand times less likely. A number is
assumed unless its comment gives a source; those in `habits` are only where a table's own learning starts.
"""
