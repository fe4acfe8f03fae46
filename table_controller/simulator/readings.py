"""Measures how the real watcher errs on the drawn felt, so that quick sightings can err in the same way."""

import math
from dataclasses import dataclass, field, fields
from statistics import fmean, quantiles

from table_controller.journal.entry import Json, Kind
from table_controller.simulator.glimpses import FAR_OFF_MM
from table_controller.simulator.motion import FRAME_S, Piece
from table_controller.simulator.noise import Noise
from table_controller.simulator.score import Trial

_SAME_CARD_MM = 45


@dataclass
class Readings:
    """A value for each card that was sighted, and counts of the rest."""

    lags_s: list[float] = field(default_factory=list)
    errors_mm: list[float] = field(default_factory=list)
    missed: int = 0
    misread: int = 0
    # Sightings of no card, or of one already sighted.
    phantoms: int = 0
    # From a card's coming to rest until it is in the table's state, in rounds with no mistake.
    to_total_s: list[float] = field(default_factory=list)

    def add(self, other: "Readings") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    def noise(self) -> Noise:
        """Late cards are spread evenly up to the latest measured, which is harder than they were."""
        cards = len(self.lags_s) + self.missed
        lag_s = quantiles(self.lags_s, n=4)[-1]
        near = [error_mm for error_mm in self.errors_mm if error_mm < FAR_OFF_MM[0]]
        return Noise(
            lag_s=lag_s,
            late_share=sum(each > lag_s + FRAME_S for each in self.lags_s) / cards,
            late_s=max(self.lags_s) - lag_s,
            missed_share=self.missed / cards,
            misread_share=self.misread / cards,
            jitter_mm=math.sqrt(fmean(error_mm**2 for error_mm in near) / 2),
            far_off_share=1 - len(near) / len(self.errors_mm),
        )


def read_trial(trial: Trial) -> Readings:
    show, readings = trial.show, Readings()
    first_s = show.dealt[0][1].from_s
    sighted = [
        entry.data
        for entry in trial.entries
        if entry.kind == Kind.SIGHTING and entry.data["sighting"] == "card_rested"
        if first_s < entry.data["at_s"] < show.end_s and entry.data["zone"] is not None
    ]
    unseen = [card for _, card in show.dealt]
    # Right readings claim their cards first, since cards in a cascade lie close together.
    for must_agree in (True, False):
        for sighting in list(sighted):
            near = [
                (_error_mm(card, sighting), card)
                for card in unseen
                if card.look == sighting["face"] or not must_agree
            ]
            error_mm, card = min(near, key=lambda each: each[0], default=(math.inf, None))
            if card and error_mm < _SAME_CARD_MM:
                sighted.remove(sighting)
                unseen.remove(card)
                readings.lags_s.append(max(0, sighting["at_s"] - card.laid_s))
                readings.errors_mm.append(error_mm)
                readings.misread += not must_agree
    readings.missed, readings.phantoms = len(unseen), len(sighted)
    recorded = [
        entry
        for entry in trial.entries
        if entry.kind == Kind.EVENT and entry.data["line"].startswith("deal ")
        if "down" not in entry.data["line"].split()
    ]
    face_up = [card for step, card in show.dealt if not step.down]
    if not show.script.mistake and [e.data["line"].split()[1] for e in recorded] == [c.look for c in face_up]:
        readings.to_total_s = [
            entry.monotonic_s - card.laid_s for entry, card in zip(recorded, face_up, strict=True)
        ]
    return readings


def _error_mm(card: Piece, sighting: Json) -> float:
    """A card that has all but stopped may be sighted a frame early."""
    places = [pose for since_s, _, pose in card.rests() if since_s <= sighting["at_s"] + FRAME_S]
    return math.dist(places[-1][:2], (sighting["x_mm"], sighting["y_mm"])) if places else math.inf
