"""A round as steps: each thing that the table concluded, beside what shoe, camera and console said of it."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from table_controller.floor import words
from table_controller.floor.secrecy import Played, read_event, replay, withhold
from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.notation import format_event
from table_controller.game.results import RoundResult
from table_controller.game.sheet.rules import HouseRules, preset
from table_controller.journal.entry import Entry, Json, Kind

_DRAWS = ("card", "face_to_follow", "unread_card", "burn")
_HANDS = ("dealer", "dealer_hand", "hands")
# An entry of a shape that this version does not know is passed over.
_ODD = (KeyError, TypeError, AttributeError, ValueError)


@dataclass
class Said:
    at_s: float
    text: str
    times: int = 1


@dataclass
class Step:
    at_s: float
    text: str
    card_number: int | None = None
    face: str | None = None
    track: int | None = None
    rested_s: float | None = None  # when the camera saw its card land, and leave
    gone_s: float | None = None
    felt: Json | None = None
    shoe: list[Said] = field(default_factory=list)
    camera: list[Said] = field(default_factory=list)
    console: list[Said] = field(default_factory=list)
    flags: list[Json] = field(default_factory=list)


def timeline(
    entries: Sequence[Entry], number: int, notation: Sequence[str], table_rules: Json | None, sealed: bool
) -> list[Step]:
    """`notation` is the round's own, once it has a result; until then the table's present rules apply."""
    lines = [entry.data.get("line") for entry in entries if entry.kind == Kind.EVENT]
    # The shoe's state is left out: it is a count of the cards gone, and the felt does not depend on it.
    setting = [line for line in notation if isinstance(read_event(line), events.SetRules | events.Limits)]
    played = replay([*setting, *lines], _rules(table_rules), number)[len(setting) :]
    builder = _Builder(iter(withhold(played) if sealed else played), sealed)
    for _, together in groupby(_opened(entries), key=lambda entry: entry.monotonic_s):
        builder.take(list(together))
    return builder.finish()


def _opened(entries: Sequence[Entry]) -> list[Entry]:
    """In a hole-card game the table seals the shoe's messages, and a later entry gives them in the clear."""
    openings = [each for each in entries if each.kind == Kind.SHOE and each.data.get("event") == "opened"]
    clear: dict[int, Json] = {}
    for opening in openings:
        with contextlib.suppress(*_ODD):
            clear |= dict(opening.data["messages"])
    return [replace(each, data=clear.get(each.seq, each.data)) for each in entries if each not in openings]


def _rules(settings: Json | None) -> HouseRules:
    with contextlib.suppress(*_ODD):
        return HouseRules.from_dict(settings or {})
    return preset("mkd")


class _Builder:
    def __init__(self, played: Iterator[Played], sealed: bool) -> None:
        self._played = played
        self._sealed = sealed
        self._steps: list[Step] = []
        self._drawn: list[Entry] = []  # cards out of the shoe that no step has claimed
        self._rested: list[Entry] = []  # the same, on the felt
        self._others: list[Entry] = []  # all else that was said since the last step
        self._hole: tuple[Json, Step] | None = None  # what the shoe said of it, and the step that dealt it
        self._by_key: dict[str, Step] = {}
        self._by_track: dict[int, Step] = {}
        self._landings: dict[int, tuple[Json, Said]] = {}

    def take(self, together: list[Entry]) -> None:
        """Entries of one instant. A command is written after the events that it caused."""
        concluded = (Kind.EVENT, Kind.FLAG)
        for entry in sorted(together, key=lambda entry: entry.kind in concluded):
            with contextlib.suppress(*_ODD):
                self._take(entry)
        if any(entry.kind == Kind.COMMAND for entry in self._others):
            self._add(Step(together[0].wall_s, "At the console"))

    def finish(self) -> list[Step]:
        self._others = sorted([*self._drawn, *self._rested, *self._others], key=lambda entry: entry.seq)
        if self._others:
            step = self._add(Step(self._others[-1].wall_s, "Not matched to a step"))
            if not (step.shoe or step.camera or step.console):
                self._steps.pop()
        return self._steps

    def _take(self, entry: Entry) -> None:
        data = entry.data
        match entry.kind:
            case Kind.EVENT:
                self._event(entry, next(self._played))
            case Kind.FLAG if data["type"] == "flag":
                step = (
                    self._steps[-1]
                    if self._steps
                    else self._add(Step(entry.wall_s, words.title(data["code"])))
                )
                step.flags.append({name: data[name] for name in ("id", "severity", "message")})
            case Kind.SHOE | Kind.SIGHTING:
                self._observed(entry)
            case Kind.COMMAND:
                self._others.append(entry)
            case Kind.QUESTION:
                self._add(Step(entry.wall_s, f"The dealer is asked: {data['text']}"))
            case Kind.HEALTH if data.get("state") != "none":
                self._add(
                    Step(entry.wall_s, f"{words.title(data['device'])}: {data['message'] or 'working'}")
                )
            case Kind.START:
                self._add(Step(entry.wall_s, "The table's controller started"))

    def _observed(self, entry: Entry) -> None:
        data = entry.data
        if data.get("event") in _DRAWS:
            self._drawn.append(entry)
        elif data.get("event") == "face" and data.get("key") in self._by_key:
            self._attach(entry, self._by_key[data["key"]], claimed=True)
        elif data.get("sighting") == "card_rested":
            # The table may have dealt the card on the shoe's word before the camera saw it.
            unseen = (step for step in self._steps if step.face == data["face"] and step.track is None)
            if step := next(unseen, None):
                self._attach(entry, step, claimed=True)
            else:
                self._rested.append(entry)
        elif data.get("sighting") == "card_read" and data["track"] in self._by_track:
            self._attach(entry, self._by_track[data["track"]], claimed=True)
        else:
            if data.get("sighting") == "card_gone" and data["track"] in self._by_track:
                self._by_track[data["track"]].gone_s = entry.wall_s
            self._others.append(entry)

    def _event(self, entry: Entry, played: Played) -> None:
        event = played.event
        text = (
            "An event from a newer version"
            if event is None
            else words.event_words(event) or format_event(event)
        )
        step = Step(entry.wall_s, text, played.card_number, felt=_felt(played.felt) if played.felt else None)
        drawn = rested = None
        if isinstance(event, events.Revise):
            event = self._new_card_in(event, step)
        match event:
            case events.Deal(down=True):
                drawn = _claim(self._drawn, "card", None)
                self._hole = (drawn.data, step) if drawn else None
            case events.Deal(card):
                step.face = None if card == UNREAD else card
                drawn, rested = (
                    _claim(self._drawn, "card", step.face),
                    _claim(self._rested, "face", step.face),
                )
            case events.Burn(card) | events.Sensed("card_not_placed", shoe=card):
                drawn = _claim(self._drawn, "card", card)
            case events.Sensed("card_not_from_shoe", felt=card):
                step.face, rested = card, _claim(self._rested, "face", card)
            case events.Face(number, card) if played.felt and played.felt.hole:
                if number == played.felt.hole.card_number:
                    step.text = words.hole_words(card)
                    self._name_hole(card)
        for source in (drawn, rested):
            if source:
                self._attach(source, step, claimed=True)
        self._add(step)

    def _name_hole(self, shown: str) -> None:
        """The shoe's reading of the hole card is withheld no longer, once that face has been turned."""
        if self._hole and self._hole[0]["card"] == shown:
            said, step = self._hole
            step.shoe[0].text = words.shoe_words(said, face_shown=True)

    def _new_card_in(self, revision: events.Revise, step: Step) -> events.Deal | None:
        """A new card is often what changes the table's mind, and it then comes as part of the revision."""
        deals = [each for each in revision.play if isinstance(each, events.Deal)]
        number = revision.card_number + len(deals) - 1
        if not deals or any(earlier.card_number == number for earlier in self._steps):
            return None
        step.card_number = number
        return deals[-1]

    def _add(self, step: Step) -> Step:
        others, self._others = self._others, []
        for entry in others:
            later = (
                self._by_track.get(entry.data.get("track", -1))
                if entry.data.get("sighting") == "card_read"
                else None
            )
            with contextlib.suppress(*_ODD):
                self._attach(entry, later or step, claimed=later is not None)
        self._steps.append(step)
        return step

    def _attach(self, entry: Entry, step: Step, claimed: bool) -> None:
        """`claimed`: the entry is about the step's own card."""
        data = entry.data
        face_up = claimed and step.face is not None
        if entry.kind == Kind.SHOE:
            if claimed and data.get("key"):
                self._by_key[data["key"]] = step
            _say(
                step.shoe,
                entry,
                words.shoe_words(data, not self._sealed or (face_up and data["card"] == step.face)),
            )
        elif entry.kind == Kind.SIGHTING:
            if claimed and self._is_only_surer(entry, step):
                return
            _say(step.camera, entry, words.camera_words(data, not self._sealed or face_up))
            if claimed and data["sighting"] == "card_rested":
                step.track, step.rested_s = data["track"], entry.wall_s
                self._by_track[data["track"]] = step
                self._landings[data["track"]] = data, step.camera[-1]
        else:
            _say(step.console, entry, words.console_words(data, not self._sealed))

    def _is_only_surer(self, entry: Entry, step: Step) -> bool:
        """A second reading of the same face takes the place of the first, as long as none has differed."""
        landing, said = self._landings.get(entry.data["track"], ({}, None))
        if said is None or entry.data["sighting"] != "card_read" or entry.data["face"] != landing["face"]:
            self._landings.pop(entry.data["track"], None)
            return False
        surer = landing | {name: entry.data[name] for name in ("confidence", "steady")}
        said.text = words.camera_words(surer, not self._sealed or step.face is not None) or said.text
        return True


def _felt(result: RoundResult) -> Json:
    """The hands, and the cards that a flag has set aside."""
    held = {number for hand in (result.dealer, *result.hands) for number in hand.card_numbers}
    held |= {result.hole.card_number} if result.hole else set()
    aside = {flag.card_number: flag.card for flag in result.flags if flag.card_number not in (*held, None)}
    hands = {name: value for name, value in result.to_json(public=True).items() if name in _HANDS}
    return {**hands, "aside": [{"number": number, "face": face or UNREAD} for number, face in aside.items()]}


def _claim(waiting: list[Entry], key: str, face: str | None) -> Entry | None:
    """The oldest with this face, or else the oldest: two cards may be in the air at once."""
    same = (position for position, entry in enumerate(waiting) if face and entry.data.get(key) == face)
    return waiting.pop(next(same, 0)) if waiting else None


def _say(column: list[Said], entry: Entry, text: str | None) -> None:
    if column and column[-1].text == text:
        column[-1].times += 1
    elif column and text and text.startswith("Chips") and column[-1].text.startswith(text.rpartition(" ")[0]):
        column[-1].text += f", {text.rpartition(' ')[2]}"
    elif text:
        column.append(Said(entry.wall_s, text))
