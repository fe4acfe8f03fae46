"""Random rounds as the `blackjack21` package plays them, written in the notation."""

import random
from dataclasses import dataclass, field
from typing import Any

import blackjack21

from table_controller.game.cards import DECK, POINTS

PEER_RULES = "rules mkd hole_card=peek surrender_when=late split_second_cards=at_once"
"""The game that `blackjack21` plays."""

_PEER_CARDS = {
    card: blackjack21.Card(card[1], card[0].replace("T", "10"), 11 if card[0] == "A" else POINTS[card])
    for card in DECK
}
_OUR_CARDS = {theirs: ours for ours, theirs in _PEER_CARDS.items()}
_METHODS = {
    "hit": "hit",
    "stand": "stand",
    "double": "double_down",
    "split": "split",
    "surrender": "surrender",
}


class _Stack(list[Any]):
    """Cards in a given order, as the peer draws them."""

    draw_card = list.pop


@dataclass
class PeerRound:
    """A round as `blackjack21` played it at random, and the same round in the notation."""

    boxes: int
    cards: list[Any]
    actions: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def start(self) -> Any:
        table = blackjack21.Table([(str(box), 100) for box in range(1, self.boxes + 1)], _Stack(self.cards))
        table.start_game()
        return table

    def replay(self) -> Any:
        table = self.start()
        for action in self.actions:
            getattr(table, _METHODS[action])()
        return table


def peer_round(rng: random.Random, hole_card: bool = True) -> PeerRound:
    """The cards are in the order that the peer drew them, unless its hole card is to be drawn last."""
    played = PeerRound(rng.randint(1, 7), [_PEER_CARDS[card] for card in rng.sample(DECK * 6, 120)])
    table, lines = played.start(), played.lines
    lines += [f"bet {player.name} 100" for player in table]
    lines += [f"deal {_OUR_CARDS[player.hands[0][0]]} {player.name}" for player in table]
    lines += [f"deal {_OUR_CARDS[table.dealer.hand[0]]} dealer"]
    lines += [f"deal {_OUR_CARDS[player.hands[0][1]]} {player.name}" for player in table]
    upcard_and_hole = 2 if hole_card else 1
    lines += [f"deal {_OUR_CARDS[card]} dealer down" for card in table.dealer.hand[1:upcard_and_hole]]
    while (hand := table.current_hand) is not None:
        player, action = table.current_player, _choose(table, rng)
        position = next(index for index, other in enumerate(player.hands, 1) if other is hand)
        getattr(table, _METHODS[action])()
        played.actions.append(action)
        if action != "hit":
            lines.append(f"{action} {player.name}.{position}")
        for served in range(position, position + {"hit": 1, "double": 1, "split": 2}.get(action, 0)):
            lines.append(f"deal {_OUR_CARDS[player.hands[served - 1][-1]]} {player.name}.{served}")
    lines += ["reveal"] * hole_card
    lines += [f"deal {_OUR_CARDS[card]} dealer" for card in table.dealer.hand[upcard_and_hole:]]
    lines.append("clear")
    return played


def _choose(table: Any, rng: random.Random) -> str:
    offered = {action.value for action in table.available_actions()}
    if len(table.current_player.hands) == 4:
        offered.discard("split")  # The peer has no limit of its own.
    for action, chance in (("split", 0.7), ("double", 0.12), ("surrender", 0.04)):
        if action in offered and rng.random() < chance:
            return action
    return "hit" if table.current_hand.total < rng.randint(12, 18) else "stand"
