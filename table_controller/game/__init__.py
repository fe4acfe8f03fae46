"""The referee: house rules, the round, settlement, irregularities and the notation.

It is pure: events in, results out, with no clock, thread or socket. Only loading house rules reads a file.

To check it against a rule sheet, read `allowed`, `settlement`, `betting` and `dealing`, beside the list in
`irregularities`. To use it, read `events`, `results` and `referee`. `round` says how the parts fit.
"""
