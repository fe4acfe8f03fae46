"""A script as the table gets it: the shoe's bytes and what the dealer keys."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from firmware_interface.formats import make_encoder
from table_controller.bus.command import Command, new_command
from table_controller.simulator.script import ScriptedRound, Step

SHOE_FORMAT = "bee-text"
Signal = bytes | Command

_MODES = {"spread": "inspecting", "fill": "paused", "resume": "playing"}


class Wire:
    """Under a `camera` the dealer keys only what it cannot see. Without one, every decision too."""

    def __init__(self, *, camera: bool, shoe_format: str = SHOE_FORMAT, id_prefix: str = "sim") -> None:
        self._camera, self._shoe = camera, make_encoder(shoe_format)
        self._ids = (f"{id_prefix}-{number}" for number in count(1))
        self._cards_dealt = 0
        # The faces that the shoe could not read, by card number, until the dealer can see them.
        self._unread: dict[int, Step] = {}
        # Asked of a spare encoder, since a shoe that numbers its messages would count this one.
        self._can_say_unread = bool(make_encoder(shoe_format).unread())

    def round(self, script: ScriptedRound) -> Iterator[Signal]:
        """In order, and with no timing: each must have reached the table before the next is sent."""
        for step in script.steps:
            if step.verb == "clear" and not self._camera:
                yield self.command(do="confirm")  # Unchecked: the caller sees to it that nothing is lost.
            yield from self.step(script, step)

    def step(self, script: ScriptedRound, step: Step) -> list[Signal]:
        signals: list[Signal] = []
        if sent := self._shoe_bytes(step):
            signals.append(sent)
        if keyed := self._keys(step, script.stakes_keyed, are_counted=bool(script.chips)):
            signals.append(self.command(**keyed))
        if step.verb == "deal":
            self._cards_dealt += 1
            if step.shoe_says == "unread" and self._can_say_unread and not self._camera:
                self._unread[self._cards_dealt] = step
        elif step.verb == "clear":
            self._cards_dealt, self._unread = 0, {}
        for number, dealt in list(self._unread.items()):
            if step.verb == "reveal" or not dealt.down:
                signals.append(
                    self.command(do="face", card_number=number, card=self._unread.pop(number).card)
                )
        return signals

    def command(self, **fields: Any) -> Command:
        return new_command(id=next(self._ids), **fields)

    def _shoe_bytes(self, step: Step) -> bytes:
        match step.verb, step.shoe_says:
            case "burn", _:
                return self._shoe.burn(step.card)
            case "cut", _:
                return self._shoe.cut_card()
            case "deal", "unread":
                return self._shoe.unread() or self._shoe.card(step.card)
            case "deal" | "lose", says if says != "nothing":
                return self._shoe.card(says or step.card)
        return b""

    def _keys(self, step: Step, stakes_keyed: bool, *, are_counted: bool) -> dict[str, Any] | None:
        """Where the table counts the stakes, the chips say who follows a double or a split, and with what."""
        without = step.without if stakes_keyed or (are_counted and step.verb == "surrender") else ()
        less = str(step.amount) if step.amount and stakes_keyed else None
        match step.verb:
            case "spread" | "fill" | "resume":
                return {"do": "table", "mode": _MODES[step.verb]}
            case "shuffle":
                return {"do": "shuffle"}
            case "bet" if stakes_keyed:
                return {"do": "bet", "box": step.box, "amount": str(step.amount)}
            case "bet" if step.bettor == 1 and not self._camera:
                return {"do": "bet", "box": step.box}
            case "side" | "insure" | "paid" if stakes_keyed:
                whose = {"box": step.box, "bettor": step.bettor}
                return {"do": step.verb, **whose, "bet": step.bet or None, "amount": str(step.amount)}
            case "even_money" if stakes_keyed or are_counted or step.bettor == 1:
                return {"do": "even_money", "box": step.box, "bettor": step.bettor}
            case "hit" | "stand" | "double" | "split" if without or less or not self._camera:
                return {
                    "do": step.verb,
                    "box": step.box,
                    "hand": step.hand,
                    "without": without,
                    "amount": less,
                }
            # A forbidden surrender is played on from, so only the key shows it.
            case "surrender" if without or step.unseen or step.planted or not self._camera:
                return {"do": "surrender", "box": step.box, "without": without}
            case "reveal" | "clear" if not self._camera:
                return {"do": step.verb}
        return None
