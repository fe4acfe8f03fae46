"""Reads one round or one shoe from the archive. Every card that leaves here has passed `secrecy`."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, func, select

from table_controller.floor.errors import NotFound
from table_controller.floor.index import read_entry
from table_controller.floor.schema import Copy, chains, entries, incidents, pictures, rounds, shoes
from table_controller.floor.search import incidents_of
from table_controller.floor.secrecy import public_notation, read_event
from table_controller.floor.timeline import Step, timeline
from table_controller.floor.words import place_words
from table_controller.game.cards import UNREAD
from table_controller.game.events import (
    Burn,
    Deal,
    Face,
    Insert,
    Mend,
    Revise,
    Ruling,
    Sensed,
    Target,
    Unburn,
)
from table_controller.journal.entry import Entry, Json, Kind

MAX_ROUND_ENTRIES = 20_000  # the latest; more than that is a table that lay idle and noisy before the round
MAX_SHOE_ENTRIES = 50_000
_SETTLING_S = 0.25  # A card lies for a few frames before the camera crops it.
_OF_A_PICTURE = ("id", "name", "sha256", "at_s", "kind", "track", "outline", "camera", "box")
_USUAL_BEFORE_S, _SAME_MOMENT_S = 4.0, 0.05
_PUBLIC_RESULT = ("dealer", "dealer_hand", "hands", "payouts", "marks")
_NEVER_SECRET = (Kind.FLAG, Kind.EVIDENCE)


@dataclass(frozen=True)
class Dossier:
    round: Json
    journal: str
    table: Json  # what the table said of itself
    sealed: bool  # its shoe has not ended, so some cards are withheld
    shoe_last_seq: int | None
    steps: list[Step]
    notation: list[str]
    incidents: Sequence[RowMapping]
    pictures: Sequence[RowMapping]
    remedies: dict[int, list[Json]]  # by flag; none once anything has been played since they were offered
    proof: list[Json]  # journal entries: seq, body and, unless the entry is sealed, previous_hash and hash

    def track_of(self, flag: Json) -> int | None:
        """The camera's number for the card that a flag is about."""
        number, track = flag.get("card_number"), flag.get("track")
        dealt = (step.track for step in self.steps if number is not None and step.card_number == number)
        return next(dealt, None) if track is None else int(track)

    def held_pictures(self, track: int | None) -> list[Json]:
        """The pictures that can be shown. Each frame has the outline of that card, while it lay there."""
        about = [{**row, **row["about"]} for row in self.pictures]
        crops = [
            crop for crop in about if crop["kind"] == "crop" and track is not None and crop["track"] == track
        ]
        gone_s = next((step.gone_s for step in self.steps if step.track == track and step.gone_s), math.inf)
        for frame in (picture for picture in about if picture["kind"] == "frame"):
            lain = [crop for crop in crops if crop["at_s"] <= frame["at_s"] + _SETTLING_S]
            frame["outline"] = lain[-1]["outline"] if lain and frame["at_s"] < gone_s else None
        return [
            {name: picture.get(name) for name in _OF_A_PICTURE}
            for picture in about
            if picture["copy"] == Copy.HELD
        ]

    def before_and_after(self, flag: Json, flagged_s: float) -> list[Json]:
        """For a flag about chips: from each camera, the box when last right and when flagged."""
        if not (chips := flag.get("chips")):
            return []
        before_s = flagged_s - (chips["before_s"] or _USUAL_BEFORE_S)
        by_camera: dict[str, list[Json]] = {}
        for picture in self.held_pictures(None):
            if picture["kind"] == "frame" or (picture["kind"] == "stacks" and picture["box"] == flag["box"]):
                by_camera.setdefault(picture["camera"] or "", []).append(picture)
        chosen = []
        for _, taken in sorted(by_camera.items(), key=lambda pair: not pair[0]):
            before = [each for each in taken if each["at_s"] <= before_s + _SAME_MOMENT_S][-1:]
            after = [each for each in taken if each["at_s"] <= flagged_s + _SAME_MOMENT_S][-1:]
            chosen += [each | {"moment": "Before"} for each in before if before != after]
            chosen += [each | {"moment": "After"} for each in after]
        return chosen


@dataclass(frozen=True)
class Draw:
    """A card out of the shoe. `to` is a hand, "dealer" or "burnt"."""

    at_s: float
    round: int
    card: str
    to: str


def find_round(connection: Connection, chain: int, number: int) -> Json:
    """The round's row, with the `result` that the players saw, if it has one yet."""
    row = connection.execute(select(rounds).filter_by(chain=chain, number=number)).mappings().first()
    if row is None:
        raise NotFound("that round is not in the archive; it may have passed the retention period")
    body = connection.scalar(select(entries.c.body).filter_by(chain=chain, seq=row["result_seq"] or 0))
    recorded = Entry.parse(body).data["result"] if body else None
    return {**row, "result": recorded and {name: recorded[name] for name in _PUBLIC_RESULT}}


def table_of(connection: Connection, chain: int) -> Json:
    return connection.scalar(select(chains.c.about).where(chains.c.id == chain)) or {}


def open_dossier(connection: Connection, chain: int, number: int) -> Dossier:
    dealt = find_round(connection, chain, number)
    source = connection.execute(select(chains).where(chains.c.id == chain)).one()
    query = select(entries).filter_by(chain=chain, round=number).order_by(entries.c.seq.desc())
    rows = connection.execute(query.limit(MAX_ROUND_ENTRIES)).all()[::-1]
    read = [(row, entry) for row in rows if (entry := read_entry(row.body))]
    recorded = next(
        (entry.data.get("notation") for _, entry in reversed(read) if entry.kind == Kind.RESULT), None
    )
    # A round can span a shuffle, and then all of it waits for the later shoe.
    sealed = any(row.seq > source.shuffled_seq for row, entry in read if entry.kind not in _NEVER_SECRET)
    notation = [str(line) for line in recorded] if isinstance(recorded, list) else []
    ended = select(func.min(shoes.c.last_seq)).where(
        shoes.c.chain == chain, shoes.c.last_seq > dealt["first_seq"]
    )
    listed = select(*(column for column in pictures.c if column.name != "jpeg")).filter_by(
        chain=chain, round=number
    )
    return Dossier(
        dealt,
        source.journal,
        source.about,
        sealed,
        connection.scalar(ended),
        timeline([entry for _, entry in read], number, notation, source.about.get("rules"), sealed),
        public_notation(notation) if sealed else notation,
        incidents_of(connection, chain, number),
        connection.execute(listed.order_by(pictures.c.at_s, pictures.c.id)).mappings().all(),
        _open_remedies(connection, chain, [entry for _, entry in read]),
        [proof for row, entry in read if (proof := _proof(row, entry, source.shuffled_seq))],
    )


def _open_remedies(connection: Connection, chain: int, recorded: list[Entry]) -> dict[int, list[Json]]:
    last_event = select(entries.c.seq).where(
        entries.c.chain == chain, entries.c.body.contains(f'"kind":"{Kind.EVENT}"')
    )
    played_seq = connection.scalar(last_event.order_by(entries.c.seq.desc()).limit(1)) or 0
    flags = []
    for entry in (entry for entry in recorded if entry.seq > played_seq):
        if entry.kind == Kind.RESULT:
            flags += entry.data.get("result", {}).get("flags", [])
        elif entry.kind == Kind.FLAG:
            flags.append(entry.data)
    return {flag["id"]: flag["remedies"] for flag in flags if "id" in flag and "remedies" in flag}


def _proof(row: Any, entry: Entry, shuffled_seq: int) -> Json | None:
    if row.seq <= shuffled_seq:
        return {"seq": row.seq, "body": row.body, "previous_hash": row.previous_hash, "hash": row.hash}
    # A hash that covers a burn card gives it away to anyone who tries all 52.
    return {"seq": row.seq, "body": row.body} if entry.kind in _NEVER_SECRET else None


def round_stamp(connection: Connection, chain: int, number: int) -> str:
    """Changes whenever the round's page would."""
    parts = (
        select(func.max(entries.c.seq)).filter_by(chain=chain, round=number),
        select(func.count().filter(pictures.c.copy != Copy.WANTED)).where(
            pictures.c.chain == chain, pictures.c.round == number
        ),
        select(func.sum(incidents.c.version + 1)).filter_by(chain=chain, round=number),
    )
    return ".".join(
        str(part) for part in connection.execute(select(*(p.scalar_subquery() for p in parts))).one()
    )


def read_picture(connection: Connection, picture: int) -> RowMapping:
    query = select(pictures).where(pictures.c.id == picture, pictures.c.copy == Copy.HELD)
    row = connection.execute(query).mappings().first()
    if row is None:
        raise NotFound("that picture is not in the archive; use the CCTV recording")
    return row


def read_shoe(connection: Connection, chain: int, last_seq: int) -> tuple[Json, list[Draw]]:
    """A shoe that has ended, and its cards in the order in which they came out."""
    query = select(shoes, chains.c.table_id).join(chains, chains.c.id == shoes.c.chain)
    shoe = (
        connection.execute(query.where(shoes.c.chain == chain, shoes.c.last_seq == last_seq))
        .mappings()
        .first()
    )
    if shoe is None:
        raise NotFound("no such shoe has ended; a shoe can be read only after the next shuffle")
    span = (entries.c.chain == chain, entries.c.seq > shoe["after_seq"], entries.c.seq < last_seq)
    played = _events(connection, *span)
    # The last round's hole card, if it was never turned, is put on record just after the shuffle.
    numbers = {entry.round for entry in played if entry.data.get("line", "").startswith("deal ")}
    after = (entries.c.chain == chain, entries.c.round == max(numbers, default=0), entries.c.seq > last_seq)
    played += _events(connection, *after, entries.c.body.contains('"line":"face '))
    held = connection.scalar(select(func.count()).where(*span))
    draws, dealt = _draws(played)
    for result in _last_results(connection, chain, dealt):
        _settle(draws, dealt[result["round"]], result)
    return {**shoe, "whole": held == last_seq - shoe["after_seq"] - 1}, draws


def _events(connection: Connection, *conditions: ColumnElement[bool]) -> list[Entry]:
    query = select(entries.c.body).where(*conditions, entries.c.body.contains(f'"{Kind.EVENT}"'))
    bodies = connection.scalars(query.order_by(entries.c.seq).limit(MAX_SHOE_ENTRIES))
    return [entry for body in bodies if (entry := read_entry(body)) and entry.kind == Kind.EVENT]


def _last_results(connection: Connection, chain: int, numbers: Collection[int]) -> list[Json]:
    latest = select(rounds.c.result_seq).where(rounds.c.chain == chain, rounds.c.number.in_(numbers))
    bodies = connection.scalars(
        select(entries.c.body).where(entries.c.chain == chain, entries.c.seq.in_(latest))
    )
    return [entry.data["result"] for body in bodies if (entry := read_entry(body))]


def _settle(draws: list[Draw], numbered: list[int | None], result: Json) -> None:
    """Corrections and rulings move cards, so the round's last result says where each one counted."""
    dealer = {"box": 0, "hand": 1, **result["dealer"], **result["dealer_hand"]}
    counted = {
        number: (card, place_words(Target(hand["box"], hand["hand"])))
        for hand in (dealer, *result["hands"])
        for number, card in zip(hand["card_numbers"], hand["cards"], strict=True)
    }
    hole = dealer.get("hole") or {}
    for number, position in enumerate(numbered, 1):
        if position is not None:
            draw = draws[position]
            uncounted = draw.to if number == hole.get("card_number") else "out of play"
            card, to = counted.get(number, (draw.card, uncounted))
            draws[position] = replace(
                draw, card=card, to=to if to == draw.to else f"{to} (first recorded for {draw.to})"
            )


def _draws(events: Iterable[Entry]) -> tuple[list[Draw], dict[int, list[int | None]]]:
    """Also, by round, where each of its numbered cards stands among the draws."""
    draws: list[Draw] = []
    dealt: dict[int, list[int | None]] = {}
    for entry in events:
        numbered = dealt.setdefault(entry.round, [])
        event = read_event(entry.data.get("line"))
        match event.correction if isinstance(event, Mend) else event:
            case Deal(card, to):
                numbered.append(len(draws))
                draws.append(Draw(entry.wall_s, entry.round, card, place_words(to)))
            case Burn(card):
                draws.append(Draw(entry.wall_s, entry.round, card or UNREAD, "burnt"))
            case Sensed("card_not_placed", shoe=card):
                draws.append(Draw(entry.wall_s, entry.round, card or UNREAD, "never placed"))
            case Unburn(burn):
                burns = [n for n, draw in enumerate(draws) if (draw.round, draw.to) == (entry.round, "burnt")]
                numbered.append(burns[burn - 1] if 0 < burn <= len(burns) else None)
            case Insert(decision=Deal()) | Ruling(action="place"):
                numbered.append(None)  # It takes a number, but the shoe did not report it.
            case Revise() as revision:
                _revise(draws, numbered, entry, revision)
            case Face(number, card) if 0 < number <= len(numbered):
                if (position := numbered[number - 1]) is not None:
                    draws[position] = replace(draws[position], card=card)
    return draws, dealt


def _revise(draws: list[Draw], numbered: list[int | None], entry: Entry, revision: Revise) -> None:
    """A card that the better account keeps stays where it was drawn."""
    replaced = [position for position in numbered[revision.card_number - 1 :] if position is not None]
    del numbered[revision.card_number - 1 :]
    for deal in (each for each in revision.play if isinstance(each, Deal)):
        same = [position for position in replaced if draws[position].card in (deal.card, UNREAD)]
        if same:
            replaced.remove(same[0])
        else:
            draws.append(Draw(entry.wall_s, entry.round, deal.card, place_words(deal.to)))
        numbered.append(same[0] if same else len(draws) - 1)
    for position in replaced:
        draws[position] = replace(draws[position], to="out of play")
