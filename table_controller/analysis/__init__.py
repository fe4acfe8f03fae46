"""The mathematics of the game: what hands and rules are worth, and what a player's record shows.

It is pure, knows only `game`, and never runs in a table's loop. Here a card is its points, with an ace as 1,
a shoe is how many cards of each it holds, and values are floats, in opening bets.

`terms` says what a game is. `hands`, `dealer`, `values` and `splits` work out what each decision is worth,
and `edge`, `chart` and `house` sum that up.

`reading` and `record` turn rounds into shoes. `rundown` takes a player through them: `judged` prices each
hand, `betting` and `ramps` weigh the bets, and `hidden` the choices. `report` and `words` give the outcome.
"""
