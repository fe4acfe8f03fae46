"""The rule sheet: what a pit manager audits. Nothing here changes anything, or knows of mistakes.

`rules` and `presets/` are the house's settings, `order_of_play` whose turn it is, `allowed` what a hand may
do and the dealer must, `side_bets` their pay tables, and `settlement` who wins how much.
"""
