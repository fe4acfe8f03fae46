"""Learn which tag is in which card, from decks drawn in a known order."""

from pathlib import Path

from firmware_interface.codec import CardTable
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import FACES, RANKS, SUITS, Card, ShoeEvent
from firmware_interface.formats.rfid import RfidDecoder, parse_tag


class TagDecoder(RfidDecoder):
    """Gives each tag as a card with no face yet."""

    def _card(self, tag: str) -> ShoeEvent:
        return Card("", tag)


class Learning:
    """Asks for each card in turn.

    One missed or stray read would shift every later face, and so pay wrongly all night. A deck is
    therefore kept only once a card from its end has been shown again and has matched.
    """

    def __init__(self, known: CardTable, suits: str) -> None:
        if sorted(suits.upper()) != sorted(SUITS):
            raise ShoeSetupError(f"The suits' order must hold each of S, H, D and C once, not {suits!r}.")
        self.table = {parse_tag(code) or code: face for code, face in known.items()}
        self._order = [rank + suit for suit in suits.upper() for rank in RANKS]
        self._deck: dict[str, str] = {}
        self._last_tag = ""

    @property
    def decks(self) -> int:
        return len(self.table) // len(FACES)

    @property
    def cards(self) -> int:
        return len(self.table) + len(self._deck)

    @property
    def checking(self) -> bool:
        return len(self._deck) == len(self._order)

    @property
    def wanted(self) -> str:
        # The last card may still lie on the antenna, so the one before it is the check.
        return self._order[-2 if self.checking else len(self._deck)]

    def take(self, tag: str) -> str | None:
        """Take the tag as the wanted card's. If it cannot be, say why."""
        # A card resting on the antenna is read again and again.
        if tag == self._last_tag:
            return None
        self._last_tag = tag
        if self.checking:
            matches = self._deck.get(tag) == self.wanted
            deck, self._deck = self._deck, {}
            if not matches:
                return (
                    "The check failed, so a card was missed or out of order. Sort the deck and start again."
                )
            self.table |= deck
        elif face := self._deck.get(tag) or self.table.get(tag):
            return f"That card is already learnt, as {face}."
        else:
            self._deck[tag] = self.wanted
        return None

    def save(self, path: Path) -> None:
        # The 0x stops a spreadsheet from taking a tag for a number.
        rows = "".join(f"0x{tag},{face}\n" for tag, face in self.table.items())
        draft = path.with_name(path.name + ".part")
        draft.write_text("code,card\n" + rows, encoding="ascii")
        draft.replace(path)
