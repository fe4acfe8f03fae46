"""From sightings of chips to stakes, and to what surveillance wants to know about them. It is pure.

- `piles` and `patch` keep what stands on each box, as the side cameras last saw it, and what stood before.
- `seating` says whose stake each pile is, and `trust` whether the counts may be used for money at all.
- `dues` lists how a box's chips ought to change: a double adds to them, a winner is paid, a loser is taken.
- `ledger` holds the counted changes against that list, and `uncounted` what the overhead camera alone saw.
  Both judge the whole round afresh each time, so a revised account of the cards revises their verdict.
- `reading` puts one round's stakes on record, and `watch` keeps its flags in step.
- `desk` is what the rest of fusion calls.

An alarm needs positive evidence. Whatever is hidden, unsure or could be innocent raises nothing.
"""
