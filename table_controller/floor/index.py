"""Files each journal entry under its round, flag, picture or shoe."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy import Connection, bindparam, func, select

from table_controller.bus.payloads import FlagNotice, Round, RulingNotice, TableInfo
from table_controller.floor import schema
from table_controller.floor.alarms import open_incident
from table_controller.floor.database import insert_new
from table_controller.floor.limits import MAX_NUMBER
from table_controller.floor.schema import Copy, Outcome, Status, incidents, keeps, pictures, rounds
from table_controller.game.events import DealerChange, SetRules
from table_controller.game.notation import parse_line
from table_controller.game.results import Payout, json_of
from table_controller.journal.entry import Entry, Json, Kind

BREAK_S = 600  # A longer wait between rounds is a break in play, and no part of the pace.
_LATEST_S = 32e9  # the year 2984
_MAX_MONEY = Decimal("9e14")
_MAX_SMALL_NUMBER = 2**31
# Counted by command, since fusion also revises a round, and that is no slip of the dealer's.
_CORRECTIONS = (
    "undo", "face", "reassign", "before", "take_back", "add_card", "drop_card", "not_burn", "next_round",
)  # fmt: skip
_MENDING_FIELDS = {"in_time", "withdrawn"}

_A_SENSORS_ENTRY = re.compile(
    r'{"journal":"\w*","epoch":\d+,"seq":(\d{1,18}),"wall_s":(\d{1,10}\.\d+),"monotonic_s":[\d.]+,'
    r'"kind":"(?:shoe|sighting)","shoe":\d{1,18},"round":(\d{1,18}),"data":{',
    re.ASCII,
)

_THE_ROUND = (rounds.c.chain == bindparam("of_chain"), rounds.c.number == bindparam("of_number"))
_SAVE_RESULT = (
    rounds.update()
    .where(*_THE_ROUND, rounds.c.revision <= bindparam("revision_now"))
    .values(ended_s=func.coalesce(rounds.c.ended_s, bindparam("result_s")))
)
_FLAGGED = (
    select(incidents.c.id, incidents.c.flag)
    .filter_by(chain=bindparam("chain"), round=bindparam("round"), flag_id=bindparam("flag_id"))
    .order_by(incidents.c.id.desc())
    .limit(1)
)
_AMEND = incidents.update().where(incidents.c.id == bindparam("incident"))
_FIRST_CARD = rounds.update().where(*_THE_ROUND, ~rounds.c.dealt)


class Happening(StrEnum):
    VOID = "void"
    DISMISSAL = "dismissal"
    RULING = "ruling"  # any other
    CORRECTION = "correction"  # by the dealer
    CAMERA_OUTAGE = "camera_outage"
    SHOE_FAULT = "shoe_fault"


_RULINGS = {"void_box": Happening.VOID, "void_round": Happening.VOID, "dismiss": Happening.DISMISSAL}
_FAULTS = {"camera": Happening.CAMERA_OUTAGE, "shoe": Happening.SHOE_FAULT}


@dataclass
class Chain:
    """A row of `schema.chains`."""

    id: int
    table_id: str
    journal: str
    branch: int
    seq: int
    hash: str
    shuffled_seq: int = 0
    dealt_round: int = 0
    dealt_s: float = 0.0
    dealer: str = ""
    about: Json = field(default_factory=dict)

    def position(self) -> Json:
        """The columns that entries change, but for `about`, which is saved when it changes."""
        return {
            name: getattr(self, name)
            for name in ("seq", "hash", "shuffled_seq", "dealt_round", "dealt_s", "dealer")
        }


class PictureInfo(BaseModel):
    name: str = Field(max_length=200)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    wall_s: float = Field(ge=0, lt=_LATEST_S)
    kind: Literal["frame", "crop", "stacks"]
    camera: str | None = Field(None, max_length=16)
    box: int | None = Field(None, ge=1, le=9)
    track: int | None = None
    outline: (
        list[
            tuple[Annotated[float, Field(allow_inf_nan=False)], Annotated[float, Field(allow_inf_nan=False)]]
        ]
        | None
    ) = None


_PICTURES = TypeAdapter(list[PictureInfo])
_FINDINGS = TypeAdapter(list[dict[Literal["check", "verdict", "message"], str]])


def place_of_unfiled(body: str, seq: int) -> tuple[int, float] | None:
    """The round and time of an entry that needs no filing, as most do not, without reading its data."""
    found = _A_SENSORS_ENTRY.match(body)
    return (int(found[3]), float(found[2])) if found and int(found[1]) == seq else None


def read_entry(body: str) -> Entry | None:
    try:
        entry = Entry.parse(body)
        numbered = all(
            type(number) is int and 0 <= number < MAX_NUMBER for number in (entry.round, entry.shoe)
        )
        return entry if numbered and math.isfinite(entry.wall_s) and 0 <= entry.wall_s < _LATEST_S else None
    except (ValueError, TypeError, OverflowError):
        return None


def index_entry(connection: Connection, chain: Chain, entry: Entry, now_s: float) -> bool:
    """Whether the entry could be understood. A kind that this version does not know needs no filing."""
    try:
        filer = _FILERS.get(entry.kind)
        if filer:
            filer(_Filing(connection, chain, entry, now_s))
    except (ValueError, TypeError, KeyError, AttributeError, ArithmeticError):
        return False
    return True


def house_net(payouts: tuple[Payout, ...] | None) -> Decimal | None:
    """What the house gains by these payouts, if every stake is known."""
    if payouts is None or any(payout.net is None for payout in payouts):
        return None
    total = -sum((payout.net or Decimal(0) for payout in payouts), Decimal(0))
    if not abs(total) < _MAX_MONEY:
        raise ValueError("the amount is out of range")
    return total


def _cost(flag: FlagNotice) -> Json:
    as_dealt, as_due = flag.cost.as_dealt, flag.cost.as_due
    if as_dealt is None or as_due is None:
        return {"house_gain": None, "favours": ""}
    dealt, due = house_net(as_dealt), house_net(as_due)
    gain = None if dealt is None or due is None else dealt - due
    lean = _in_stakes(as_due) - _in_stakes(as_dealt) if gain is None else gain
    return {"house_gain": gain, "favours": "house" if lean > 0 else "player" if lean < 0 else ""}


def _in_stakes(payouts: tuple[Payout, ...]) -> Decimal:
    return sum((payout.odds * (2 if payout.doubled else 1) for payout in payouts), Decimal(0))


def _small(number: int | None) -> int | None:
    if number is not None and not 0 <= number < _MAX_SMALL_NUMBER:
        raise ValueError("the number is out of range")
    return number


@dataclass
class _Filing:
    connection: Connection
    chain: Chain
    entry: Entry
    now_s: float

    def start(self) -> None:
        about = TableInfo.model_validate(self.entry.data["table"]).model_dump(mode="json")
        self._describe(about | {"version": str(self.entry.data.get("version", ""))[:64]})

    def event(self) -> None:
        line = self.entry.data["line"]
        verb = line.removeprefix("mend ").partition(" ")[0]
        deals = verb == "deal" or (verb == "revise" and '"deal ' in line)
        if deals and self.entry.round > self.chain.dealt_round:
            self._begin_round()
        elif verb == "dealer" and isinstance(change := parse_line(line), DealerChange):
            self.chain.dealer = change.dealer
        elif verb == "rules" and self.chain.about and isinstance(change := parse_line(line), SetRules):
            self._describe(self.chain.about | {"rules": change.rules.to_dict()})

    def command(self) -> None:
        data, command = self.entry.data, self.entry.data["command"]
        if data["source"] == "floor":
            self._directive_answered()
        elif data["reply"]["ok"] and (command["do"] in _CORRECTIONS or command.keys() & _MENDING_FIELDS):
            self._happened(Happening.CORRECTION)

    def result(self) -> None:
        recorded = self.entry.data["result"]
        result = Round.model_validate({**recorded, **self._envelope(), "flags": []})
        about = {"type": "flag", "dealer_id": result.dealer_id, **self._envelope()}
        flags = [FlagNotice.model_validate({**flag, **about}) for flag in recorded["flags"]]
        row = {
            "of_chain": self.chain.id,
            "of_number": self.entry.round,
            "revision_now": _small(result.revision),
            "result_s": self.entry.wall_s,
            "revision": result.revision,
            "status": result.status,
            "dealer": result.dealer_id or "",
            "house_net": house_net(result.payouts) if result.status == "settled" else None,
            "result_seq": self.entry.seq,
            "totals": [[0, result.dealer.total, None], *([h.box, h.total, h.outcome] for h in result.hands)],
        }
        # Corrections alone can give a round all its cards.
        if self.entry.round > self.chain.dealt_round and any(hand.cards for hand in result.hands):
            self._begin_round()
        if not self.connection.execute(_SAVE_RESULT, row).rowcount:
            self._add_round()
            self.connection.execute(_SAVE_RESULT, row)
        # What a mistake cost is often known only once the round is over.
        for flag in flags:
            if flag.cost.as_dealt is not None or flag.cost.as_due is not None:
                for incident, shown in self._flagged(flag.id):
                    cost = json_of(flag.cost)
                    if cost != shown.get("cost"):
                        self._amend(incident, {"flag": {**shown, "cost": cost}, **_cost(flag)})

    def flag(self) -> None:
        fields = {**self.entry.data, **self._envelope()}
        if fields["type"] == "ruling":
            return self._ruling(RulingNotice.model_validate(fields))
        flag = FlagNotice.model_validate(fields)
        if flag.type == "withdrawn":
            # A review that someone has begun stays theirs to close.
            waiting = incidents.update().filter_by(status=Status.OPEN).values(status=Status.NOTED)
            for incident, _ in self._flagged(flag.id):
                self._amend(incident, {"withdrawn": True})
                self.connection.execute(waiting.filter_by(id=incident))
            return None
        if flag.code == "put_right" and self._put_right(flag):
            return None
        track = fields.get("track")
        if self.entry.round != self.chain.dealt_round:
            self._add_round()
        open_incident(
            self.connection,
            self.now_s,
            key=f"flag:{self.chain.id}:{self.entry.seq}",
            table_id=self.chain.table_id,
            chain=self.chain.id,
            round=self.entry.round,
            flag_id=_small(flag.id),
            at_s=self.entry.wall_s,
            dealer=flag.dealer_id or "",
            code=flag.code[:64],
            severity=flag.severity,
            message=flag.message,
            box=_small(flag.box) or _only_box(flag),
            currency=self.chain.about.get("currency", ""),
            flag={**flag.model_dump(mode="json"), "track": track if isinstance(track, int) else None},
            **_cost(flag),
        )
        return None

    def _put_right(self, notice: FlagNotice) -> bool:
        """The flag that has just been withdrawn was true. It counts as an error, and has cost nothing."""
        about = {
            "chain": self.chain.id,
            "round": self.entry.round,
            "box": _small(notice.box),
            "withdrawn": True,
        }
        query = select(incidents.c.id, incidents.c.flag).filter_by(**about).order_by(incidents.c.id.desc())
        for incident, shown in self.connection.execute(query).all():
            if notice.message.endswith(shown.get("message", "?")):
                self._amend(
                    incident,
                    {"withdrawn": False, "house_gain": Decimal(0), "flag": shown | {"put_right": True}},
                )
                return True
        return False

    def shuffle(self) -> None:
        # After a shuffle that nobody keyed, the new shoe's burn card may be in an earlier entry.
        if self.entry.data.get("late"):
            return
        place = {"chain": self.chain.id, "after_seq": self.chain.shuffled_seq, "last_seq": self.entry.seq}
        shoe = {**place, "number": self.entry.shoe, "ended_s": self.entry.wall_s}
        self.connection.execute(insert_new(self.connection, schema.shoes), shoe)
        self.chain.shuffled_seq = self.entry.seq

    def evidence(self) -> None:
        found = _PICTURES.validate_python(self.entry.data["pictures"])
        place = {"chain": self.chain.id, "round": self.entry.round}
        # An ordinary round keeps just its final picture.
        whole_round = len(found) != 1
        if whole_round:
            self.connection.execute(keeps.delete().filter_by(**place))
        rows = [
            {
                **place,
                "name": p.name,
                "sha256": p.sha256,
                "at_s": p.wall_s,
                "urgent": whole_round,
                "copy": Copy.WANTED,
            }
            | {"about": p.model_dump(mode="json", include={"kind", "track", "outline", "camera", "box"})}
            for p in found
        ]
        if rows:
            self.connection.execute(insert_new(self.connection, pictures), rows)

    def pruned(self) -> None:
        names = [str(name) for name in self.entry.data["names"]]
        gone = pictures.update().where(
            pictures.c.chain == self.chain.id,
            pictures.c.name == bindparam("gone"),
            pictures.c.copy == Copy.WANTED,
        )
        if names:
            self.connection.execute(gone.values(copy=Copy.LOST), [{"gone": name} for name in names])

    def health(self) -> None:
        data = self.entry.data
        if not data["ok"] and data.get("state") != "none" and data["device"] in _FAULTS:
            self._happened(_FAULTS[data["device"]])

    def _directive_answered(self) -> None:
        entry, reply = self.entry, self.entry.data["reply"]
        findings = _FINDINGS.validate_python(entry.data["command"].get("findings", []))
        answer = {"round": entry.round, "at_s": entry.wall_s, "error": reply["error"], "findings": findings}
        change = schema.directives.update().filter_by(table_id=self.chain.table_id, key=str(entry.data["id"]))
        self.connection.execute(
            change, {"outcome": Outcome.DONE if reply["ok"] else Outcome.REFUSED, "answer": answer}
        )

    def _describe(self, about: Json) -> None:
        self.chain.about = about
        change = schema.chains.update().where(schema.chains.c.id == self.chain.id)
        self.connection.execute(change, {"about": about})

    def _envelope(self) -> Json:
        entry = self.entry
        return {"table": self.chain.table_id, "round": entry.round, "seq": entry.seq, "wall_s": entry.wall_s}

    def _begin_round(self) -> None:
        since_last_s = self.entry.wall_s - self.chain.dealt_s
        row = {
            "dealt": True,
            "shoe": self.entry.shoe,
            "dealer": self.chain.dealer,
            "started_s": self.entry.wall_s,
            "since_last_s": since_last_s if 0 < since_last_s < BREAK_S else None,
        }
        if not self._add_round(row):
            self.connection.execute(
                _FIRST_CARD, {"of_chain": self.chain.id, "of_number": self.entry.round, **row}
            )
        self.chain.dealt_round, self.chain.dealt_s = self.entry.round, self.entry.wall_s

    def _add_round(self, timing: Json | None = None) -> bool:
        """Whether it is new."""
        chain, entry = self.chain, self.entry
        row = {
            "chain": chain.id,
            "number": entry.round,
            "table_id": chain.table_id,
            "shoe": entry.shoe,
            "first_seq": entry.seq,
            "dealer": chain.dealer,
            "currency": chain.about.get("currency", ""),
            "shadow": chain.about.get("shadow", False),
            "dealt": False,
            "started_s": entry.wall_s,
            "revision": 0,
            "status": "open",
        }
        add = insert_new(self.connection, rounds, "number")
        return self.connection.scalar(add, row | (timing or {})) is not None

    def _ruling(self, notice: RulingNotice) -> None:
        ruling = notice.ruling
        for incident, _ in self._flagged(ruling.flag):
            self._amend(incident, {"ruling": {**json_of(ruling), "at_s": self.entry.wall_s}})
        self._happened(_RULINGS.get(ruling.action, Happening.RULING), notice.dealer_id, ruling.by)

    def _flagged(self, flag_id: int | None) -> list[Any]:
        """The incident of one of this round's flags, with the flag as it stands; none if there is none."""
        place = {"chain": self.chain.id, "round": self.entry.round, "flag_id": _small(flag_id) or 0}
        return list(self.connection.execute(_FLAGGED, place))

    def _amend(self, incident: int, values: Json) -> None:
        self.connection.execute(_AMEND, {**values, "incident": incident, "changed_s": self.now_s})

    def _happened(self, kind: Happening, dealer: str | None = None, supervisor: str = "") -> None:
        chain, entry = self.chain, self.entry
        place = {"chain": chain.id, "seq": entry.seq, "table_id": chain.table_id, "at_s": entry.wall_s}
        row = {**place, "kind": kind, "dealer": dealer or chain.dealer, "supervisor": supervisor}
        self.connection.execute(insert_new(self.connection, schema.happenings), row)


def _only_box(flag: FlagNotice) -> int | None:
    """A mistake on the dealer's own hand belongs to a box if it touches only that one."""
    boxes = {payout.box for payout in flag.cost.as_dealt or ()}
    return _small(boxes.pop()) if len(boxes) == 1 else None


_FILERS: dict[str, Callable[[_Filing], None]] = {
    Kind.START: _Filing.start,
    Kind.EVENT: _Filing.event,
    Kind.COMMAND: _Filing.command,
    Kind.RESULT: _Filing.result,
    Kind.FLAG: _Filing.flag,
    Kind.SHUFFLE: _Filing.shuffle,
    Kind.EVIDENCE: _Filing.evidence,
    Kind.PRUNED: _Filing.pruned,
    Kind.HEALTH: _Filing.health,
}
