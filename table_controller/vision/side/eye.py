"""All that is done with a side camera's frames: watching, keeping pictures, and showing the technician."""

import hashlib
from dataclasses import asdict, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from table_controller.game.money import format_amount
from table_controller.vision.buffer import DEFAULT_BUFFER_MB, PictureBuffer, Shot
from table_controller.vision.chips import SURE, ChipCounter, ChipSet, ChipSetError
from table_controller.vision.frames import Frame, to_jpeg
from table_controller.vision.kept_aim import KeptAim
from table_controller.vision.layout import Layout
from table_controller.vision.side.evidence import safe_picture
from table_controller.vision.side.quality import check_side_picture, size_for_chips
from table_controller.vision.side.view import SideView
from table_controller.vision.side.watcher import SideWatcher
from table_controller.vision.sightings import CameraHealth, Sighting, StacksSeen
from table_controller.vision.tracking.aim import Aim

_STILL_REST_S = 0.49
_QUALITY = 92


class SideEye:
    """It has no clock and no lock. It reads nothing until it has been told its calibration."""

    def __init__(
        self,
        name: str,
        layout: Layout,
        data_dir: Path | None = None,
        camera_name: str | None = None,
        buffer_mb: float = DEFAULT_BUFFER_MB,
    ) -> None:
        """With no `data_dir` it keeps nothing. `camera_name` is as for `Eye`."""
        self.name, self.layout, self._can_freeze = name, layout, camera_name is not None
        self._buffer = data_dir and PictureBuffer(data_dir, buffer_mb, name)
        self._kept_aim = data_dir and KeptAim(data_dir / f"side-{name}-aim.npz", camera_name)
        self._counter = ChipCounter()
        self._view: SideView | None = None
        self._chips, self._taught, self._trouble = ChipSet(), "", ""
        self._watcher: SideWatcher | None = None
        self._aim: Aim | None = None
        self._frame: Frame | None = None
        self._seen_s = 0.0
        self._untold: list[Sighting] = []
        self._health: CameraHealth | None = None
        self._pictured: dict[int, list[tuple[float, float, int]]] = {}

    @property
    def size(self) -> tuple[int, int]:
        """What to ask of a USB camera."""
        return size_for_chips(self.layout, self._view)

    @property
    def rest_s(self) -> float:
        """As for `Eye`."""
        return _STILL_REST_S if self._watcher is None or self._watcher.is_settled else 0.0

    def see(self, frame: Frame, at_s: float, wall_s: float) -> list[Sighting]:
        self._frame, self._seen_s = frame, at_s
        seen, self._untold = self._untold, []
        if watcher := self._watcher:
            seen += watcher.see(frame, at_s)
            self._aim = watcher.aim
            if self._kept_aim:
                self._kept_aim.keep(watcher.aim, watcher.view)
            self._keep_pictures(watcher, frame, seen, wall_s)
        elif self._health is None or self._health.message != self._trouble:
            seen.append(CameraHealth(at_s, "uncalibrated", 0.0, self._trouble, self.name))
        for at, sighting in enumerate(seen):
            if isinstance(sighting, CameraHealth):
                seen[at] = self._health = replace(sighting, taught=self._taught)
        return seen

    def forget(self) -> None:
        """The camera has failed, and the table has been told."""
        self._frame = self._health = None
        self._start_watching()

    def calibrate(self, layout: Layout, view: SideView | None, chips: bytes, is_aimed: bool) -> None:
        """`chips` are as `SideFiles.chips` gives them. `is_aimed`: the present aim is the right one."""
        taught = hashlib.sha256(chips).hexdigest()[:12] if chips else ""
        is_same_view = (layout, view) == (self.layout, self._view) and not is_aimed
        self._trouble = view.misfit(layout) if view else "has not been calibrated"
        advice = f"Open /calibrate/side/{self.name}."
        if taught != self._taught:
            try:
                self._chips, self._taught = ChipSet.from_bytes(chips) if chips else ChipSet(), taught
            except ChipSetError:
                # It then counts, and names no value, until the chips are enrolled again.
                self._chips, self._taught = ChipSet(), ""
        self._trouble = self._trouble and f"The side camera {self.name} {self._trouble}. {advice}"
        if is_same_view and self._watcher:
            self._watcher.set_chips(self._chips)
            self._untold += [replace(self._health, at_s=self._seen_s)] if self._health else []
            return
        if is_aimed and self._kept_aim:
            self._kept_aim.drop()
        if is_aimed or view != self._view:
            self._aim = self._kept_aim.load(view) if view and self._kept_aim else None
        self._untold += self._watcher.take_back(self._seen_s) if self._watcher else []
        self.layout, self._view = layout, view
        self._start_watching()

    def chips_with(self, amount: Decimal) -> bytes:
        """Its chips, were the one stack that stands in view enrolled too. Raises ChipSetError."""
        if self._watcher is None:
            raise ChipSetError(self._trouble)
        chips = ChipSet.from_bytes(self._chips.to_bytes())
        self._watcher.enrol(amount, chips)
        return chips.to_bytes()

    def chips_without(self, amount: Decimal) -> bytes:
        chips = ChipSet.from_bytes(self._chips.to_bytes())
        chips.forget(amount)
        return chips.to_bytes() if chips.amounts else b""

    def snapshot(self, drawn: bool = False) -> bytes | None:
        """The whole frame, which may show a card's face. The page draws on it for itself."""
        return None if self._frame is None else to_jpeg(self._frame)

    def stacks(self) -> list[dict[str, Any]]:
        """Those in view, each with its outline in fractions of the picture."""
        return [
            asdict(seen := each.seen(self._chips))
            | {"box": box, "is_sure": seen.confidence >= SURE}
            | {"outline": spot.porthole.to_fractions(each.outline).round(4).tolist()}
            for box, spots in (self._watcher.spots if self._watcher else {}).items()
            for spot in spots
            if spot.is_clear
            for each in spot.stacks
        ]

    def inspect(self) -> dict[str, Any] | None:
        """The `stacks` in view, the `enrolled` values, the `findings` about the picture, and its `size`."""
        frame, watcher = self._frame, self._watcher
        if frame is None:
            return None
        findings = check_side_picture(frame, self.layout, watcher.view) if watcher else []
        return {
            "stacks": self.stacks(),
            "enrolled": [format_amount(amount) for amount in self._chips.amounts],
            "findings": list(map(asdict, findings)),
            "size": frame.shape[1::-1],
        }

    def _start_watching(self) -> None:
        self._pictured = {}
        self._watcher = None
        if self._view and not self._trouble:
            self._watcher = SideWatcher(
                self.name, self.layout, self._view, self._counter, self._chips, self._aim, self._can_freeze
            )

    def _keep_pictures(self, watcher: SideWatcher, frame: Frame, seen: list[Sighting], wall_s: float) -> None:
        if not (self._buffer and watcher.scene):
            return
        for each in seen:
            if not isinstance(each, StacksSeen):
                continue
            standing = [(stack.x_mm, stack.y_mm, stack.count) for stack in each.stacks]
            if self._pictured.get(each.box) != standing:
                self._pictured[each.box] = standing
                picture = safe_picture(watcher.spots[each.box][0], frame, watcher.scene)
                self._buffer.add(Shot(wall_s, camera=self.name, box=each.box), to_jpeg(picture, _QUALITY))
