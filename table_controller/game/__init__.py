"""The referee: house rules, the round, settlement, irregularities and the notation.

It is pure: events in, results out, with no clock, thread or socket. Only loading house rules reads a file.

Four rooms share the words at this level (`events`, `results`, `cards`, `money`, `felt` and `script`):

- `sheet` is the rule sheet, for a pit manager to audit. It imports none of the others.
- `judging` holds a round's state, and the one step that takes an event and finds what is wrong with it.
- `record` keeps each round's log, corrections, rulings and revisions. The outside calls its `Referee`.
- `notation` reads and writes events as lines, and audits a file of them.

A round goes through the phases betting, opening, offers, boxes, dealer and swept (`judging.phases`).

One card's path: `Referee.apply` finds the round that a `Deal` is about, and `record.checks` refuses it only
if it cannot be recorded at all. The round logs it and adds it to its script. `judging.step` counts it out of
the shoe, and `judging.dealing` asks `sheet` whether that hand may have it: the card joins the hand, or is set
aside with a finding. When no card is due, `sheet.settlement` gives the payouts, which the round withholds
while an error is open or a witness is lacking. A correction or a ruling edits the script, and the round is
judged again from the top.
"""
