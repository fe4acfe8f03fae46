"""The referee and the journal, kept in step: whatever one accepts, the other records."""

import contextlib
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from table_controller.game import events
from table_controller.game.cards import UNREAD, Card
from table_controller.game.errors import NotationError, Refused
from table_controller.game.events import Event
from table_controller.game.notation import format_event, parse_line
from table_controller.game.record.referee import Referee
from table_controller.game.results import Change, Flag, RoundResult, json_of
from table_controller.game.sheet.rules import HouseRules
from table_controller.journal.database import JournalError
from table_controller.journal.entry import Entry, Json, Kind
from table_controller.journal.reader import JournalReader
from table_controller.journal.writer import Journal, Now
from table_controller.table.due import Due
from table_controller.table.hiding import Faces, Hiding, is_unread_in_play
from table_controller.table.seal import Seal

PAST_ROUNDS = 8
_HOLE_CARD = "hole_card"
_MOST_SEALED_MESSAGES = 500  # Past this the oldest stay sealed.
_CHECKPOINTED = ("shoe", "past", "last_stakes", "configured", "fusion_memory")


class Standing:
    """Where a table stands. It follows from a checkpoint and the entries after it, and from nothing else."""

    def __init__(self, rules: HouseRules) -> None:
        self.referee = Referee(rules)
        self.shoe = 1
        self.past: list[Json] = []
        self.last_stakes: list[Json] = []
        # The configuration last put in force, so that a restart keeps what a supervisor keyed since.
        self.configured: dict[str, str] = {}
        self.fusion_memory: Json = {}
        self.due = Due()
        self.sealed_hole: Json | None = None  # a round, and its hidden cards' faces under `Seal`
        self._briefs: dict[int, Json] = {}

    def kept_rounds(self) -> list[Json]:
        """The rounds that can be recalled, in brief and oldest first."""
        referee = self.referee
        briefs = {
            number: self._briefs.get(number) or _brief(referee.result(number))
            for number in sorted({*referee.held, *referee.unconfirmed, *referee.recent})
        }
        # A hundred held rounds are too many to referee again at every card.
        self._briefs = {number: brief for number, brief in briefs.items() if number < referee.round}
        return list(briefs.values())

    def checkpoint(self) -> Json:
        referee = self.referee
        self.due.keep_only({referee.round, *referee.recent, *referee.held, *referee.unconfirmed})
        parts = {"referee": referee.checkpoint(), "due": self.due.saved(), "sealed_hole": self.sealed_hole}
        return {name: getattr(self, name) for name in _CHECKPOINTED} | parts

    def restore(self, checkpoint: Json) -> None:
        vars(self).update({name: checkpoint[name] for name in _CHECKPOINTED})
        self.referee = Referee.restore(checkpoint["referee"])
        self.due = Due(checkpoint.get("due"))
        self.sealed_hole = checkpoint.get("sealed_hole")

    def apply(self, event: Event) -> Change:
        change = self.referee.apply(event)
        self._briefs.pop(getattr(event, "round", None) or 0, None)
        for result in change.results:
            self._briefs.pop(result.round, None)
            self._remember(result)
            self.due.follow(result)
        self.shoe += isinstance(event, events.Shuffle)
        return change

    def follow(self, entry: Entry) -> Change | None:
        """Take in a recorded entry. Raises Refused or NotationError if this version cannot."""
        if entry.kind == Kind.EPOCH:
            self.referee.skip_to_round(entry.data["round"])
            # What the backup knew of the last rounds may have been overturned since.
            self.shoe, self._briefs, self.past, self.due = entry.shoe, {}, [], Due()
        elif entry.kind == Kind.SHOE and entry.data["event"] == _HOLE_CARD:
            self.sealed_hole = entry.data | {"round": entry.round}
        elif entry.kind == Kind.COMMAND and entry.data["reply"]["ok"]:
            if entry.data["command"]["do"] == "acknowledge":
                self.due.acknowledge(entry.round)
        elif entry.kind == Kind.EVENT and (event := parse_line(entry.data["line"])):
            if setting := entry.data.get("setting"):
                self.configured[setting] = entry.data["line"]
            return self.apply(event)
        return None

    def catch_up(self, journal: JournalReader) -> int:
        """Load the last checkpoint and what was concluded after it. Returns how many entries that was."""
        checkpoint = journal.last_of(Kind.CHECKPOINT)
        seq = first = checkpoint.seq if checkpoint else 0
        try:
            if checkpoint:
                self.restore(Entry.parse(checkpoint.body).data)
            for entry in journal.entries(first):
                seq = entry.seq
                self.follow(entry)
        except (Refused, NotationError):
            raise JournalError(
                f"this version cannot follow entry {seq} of {journal.path}. Start the version that wrote it, "
                "stop it cleanly between rounds, and then upgrade."
            ) from None
        return seq - first

    def _remember(self, result: RoundResult) -> None:
        summary = {
            "round": result.round,
            "status": result.status,
            "dealer_total": result.dealer.total,
            "dealer_blackjack": result.dealer.blackjack,
            "outcomes": [[hand.box, hand.outcome] for hand in result.hands],
        }
        others = [past for past in self.past if past["round"] != result.round]
        self.past = sorted([*others, summary], key=lambda past: int(past["round"]))[-PAST_ROUNDS:]
        if self.past[-1] is summary and result.stakes:
            opening = (stake for stake in result.stakes if stake.bet != "insurance")
            self.last_stakes = [json_of(replace(stake, counted=False)) for stake in opening]


def _brief(result: RoundResult) -> Json:
    error = next((flag.message for flag in result.flags if flag.holds), None)
    return {"round": result.round, "revision": result.revision, "status": result.status, "error": error}


class Books:
    def __init__(self, journal: Journal, rules: HouseRules, now: Now) -> None:
        self.journal = journal
        self.now = now
        self.standing = Standing(rules)
        self.since_checkpoint = self.standing.catch_up(journal)
        self.track_of: Callable[[Flag], int | None] = lambda _: None
        self.stamp: Json = {}  # What every result says of the table as it was then.
        self._results: dict[int, RoundResult] = {}
        self._seq = 0  # of the last entry noted
        self._seal = Seal(journal.path.parent)
        self._hiding = Hiding()
        self._sealed_messages: deque[tuple[int, Json]] = deque(maxlen=_MOST_SEALED_MESSAGES)
        self._last_card_seq = 0  # of the round that has a hole card: later messages may be the next round's

    def note(self, kind: Kind, data: Json, round_number: int | None = None) -> None:
        about = self.standing.referee.round if round_number is None else round_number
        self._seq = self.journal.append(kind, data, self.now, self.standing.shoe, about).seq
        self.since_checkpoint += 1

    def note_shoe(self, said: Json) -> None:
        """When the shoe speaks, nobody knows yet whether that card will go face down."""
        if said["card"] and self.standing.referee.rules.hole_card != "none":
            self.note(Kind.SHOE, {"event": said["event"], "card": None, "sealed": self._seal.close(said)})
            self._sealed_messages.append((self._seq, said))
        else:
            self.note(Kind.SHOE, said)

    def record(self, event: Event, **extra: Any) -> Change:
        """Referee an event, and stage it with all that follows from it. Raises Refused, staging nothing.

        The referee is told a hidden card's face only when `hiding` gives it up.
        """
        referee = self.standing.referee
        round_ = referee.kept(referee.round)
        if isinstance(event, events.Face) and event.round in (None, round_.number):
            hole = round_.play.felt.hole
            hidden = {*self._sealed_faces(round_.number), hole and hole.card_number}
            if event.card_number in hidden and not (hole and hole.turned):
                self._keep_sealed(round_.number, event.card_number, event.card)
                return Change()
        if isinstance(event, events.Reveal) and (faces := self._sealed_faces(round_.number)):
            referee.preview(event)
            self._unseal(round_.number, faces, list(faces))
        if isinstance(event, events.Revise) and event.round in (None, round_.number):
            change = self._revise(event, round_.number, extra)
        elif isinstance(event, events.Deal) and self._hiding.hides(event, round_, self.now.monotonic_s):
            change = self._record(replace(event, card=UNREAD), extra)
            self._keep_sealed(round_.number, referee.kept(round_.number).cards_dealt, event.card)
        else:
            change = self._record(event, extra)
        if secret := self.standing.sealed_hole:
            if isinstance(event, events.Deal | events.Revise) and secret["round"] == referee.round:
                self._last_card_seq = self._seq
            self._give_up_faces(secret["round"], event)
        return change

    def _revise(self, revision: events.Revise, round_number: int, extra: Json) -> Change:
        """The cards from there on get new numbers, and any that lie face down are sealed afresh."""
        first, sealed = revision.card_number, self._sealed_faces(round_number)
        cards = enumerate((each for each in revision.play if isinstance(each, events.Deal)), first)
        faces = {number: face for number, face in sealed.items() if number < first}
        faces |= {number: deal.card for number, deal in cards if deal.down}
        blank = events.Deal(UNREAD, events.DEALER, down=True)
        play = tuple(blank if getattr(each, "down", False) else each for each in revision.play)
        change = self._record(replace(revision, play=play), extra)
        if faces or sealed:
            self._seal_faces(round_number, faces)
        return change

    def _sealed_faces(self, round_number: int) -> Faces:
        secret = self.standing.sealed_hole
        if secret is None or secret["round"] != round_number:
            return {}
        return {int(number): face for number, face in self._seal.open(secret["sealed"]).items()}

    def _keep_sealed(self, round_number: int, card_number: int, face: Card) -> None:
        self._seal_faces(round_number, self._sealed_faces(round_number) | {card_number: face})

    def _seal_faces(self, round_number: int, faces: Faces) -> None:
        earlier = self.standing.sealed_hole
        if earlier and earlier["round"] != round_number:
            self._give_up_faces(earlier["round"], events.Clear())
        sealed = self._seal.close({str(number): each for number, each in faces.items()})
        said = {"event": _HOLE_CARD, "card": None, "sealed": sealed}
        self.note(Kind.SHOE, said, round_number)
        self.standing.sealed_hole = said | {"round": round_number}

    def _give_up_faces(self, number: int, event: Event) -> None:
        referee = self.standing.referee
        if number not in (referee.round, *referee.recent):
            self.standing.sealed_hole = None
            return
        round_, faces = referee.kept(number), self._sealed_faces(number)
        is_over = number != referee.round and referee.reopenable is not round_
        given_up = self._hiding.given_up(faces, event, round_, is_over)
        self._unseal(number, faces, given_up)
        if is_over or (len(given_up) == len(faces) > 0 and round_.play.is_over()):
            self._open_messages(number)
        if is_over:
            self.standing.sealed_hole = None

    def _open_messages(self, round_number: int) -> None:
        """Once a round hides no card, its reviewers may read what the shoe said in it."""
        opened = []
        while self._sealed_messages and self._sealed_messages[0][0] <= self._last_card_seq:
            opened.append(self._sealed_messages.popleft())
        if opened:
            self.note(Kind.SHOE, {"event": "opened", "card": None, "messages": opened}, round_number)

    def _unseal(self, round_number: int, faces: Faces, card_numbers: list[int]) -> None:
        """A card that has been named or dropped since, or that lies aside unseen, stays as it is."""
        round_ = self.standing.referee.kept(round_number)
        for number in card_numbers:
            if faces[number] != UNREAD and is_unread_in_play(round_.play.felt, number):
                with contextlib.suppress(Refused):
                    self._record(events.Face(number, faces[number], round_number), {})

    def _record(self, event: Event, extra: Json) -> Change:
        standing, referee = self.standing, self.standing.referee
        line, shoe, before = format_event(event), standing.shoe, referee.round
        change = standing.apply(event)
        # The round that a shuffle ends was dealt from the shoe that it ends.
        standing.shoe, next_shoe = shoe, standing.shoe
        about = getattr(event, "round", None) or (before if isinstance(event, events.Clear) else None)
        self.note(Kind.EVENT, {"line": line, **extra}, about)
        for kind, flags in (("withdrawn", change.withdrawn), ("flag", change.flags)):
            for flag in flags:
                self._note_flag(flag.round, {"type": kind, **json_of(flag), "track": self.track_of(flag)})
        for ruling in change.rulings:
            self._note_flag(ruling.round or before, {"type": "ruling", "ruling": json_of(ruling)})
        self._results |= {result.round: result for result in change.results}
        if next_shoe != shoe:
            self.note_results()
            self.note(Kind.SHUFFLE, {"ended": shoe, "late": event == events.Shuffle(late=True)})
            standing.shoe = next_shoe
        return change

    def note_results(self) -> None:
        """Once an input has had all its effects: one that settles a round and then flags it pays nothing."""
        results, self._results = self._results, {}
        for number, result in results.items():
            notation = self.standing.referee.export(number)
            self.note(Kind.RESULT, {"result": result.to_json(), "notation": notation, **self.stamp}, number)

    def remember(self, memory: Json) -> None:
        """Fusion's, for the next checkpoint. Its open questions may name a hole card, so they are sealed."""
        if questions := memory.pop("questions"):
            memory["sealed"] = self._seal.close({"questions": questions})
        self.standing.fusion_memory = memory

    def remembered(self) -> Json:
        memory = self.standing.fusion_memory
        return memory | (self._seal.open(memory["sealed"]) if "sealed" in memory else {})

    def checkpoint(self) -> None:
        self.note(Kind.CHECKPOINT, self.standing.checkpoint())
        self.since_checkpoint = 0

    def _note_flag(self, round_number: int, notice: Json) -> None:
        referee = self.standing.referee
        kept = round_number in (*referee.recent, *referee.held, *referee.unconfirmed)
        dealer = referee.result(round_number).dealer_id if kept else referee.dealer or None
        self.note(Kind.FLAG, {**notice, "dealer_id": notice.get("dealer_id") or dealer}, round_number)
