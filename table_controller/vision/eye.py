"""All that is done with a camera's frames: watching, recording, and showing them to the technician."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from table_controller.vision.buffer import DEFAULT_BUFFER_MB, PictureBuffer
from table_controller.vision.camera import size_for
from table_controller.vision.frames import Frame, to_jpeg
from table_controller.vision.kept_aim import KeptAim
from table_controller.vision.layout import Layout
from table_controller.vision.overlay import drawn_on
from table_controller.vision.quality import check_picture
from table_controller.vision.reader import CardReader
from table_controller.vision.recorder import FRAME_EVERY_S, Recorder
from table_controller.vision.sightings import Sighting
from table_controller.vision.tracking.aim import Aim
from table_controller.vision.watcher import Watcher

_STILL_REST_S, _IDLE_REST_S = 0.19, 1.0


class Eye:
    """It has no clock and no lock: use it from one thread at a time."""

    def __init__(
        self,
        layout: Layout,
        data_dir: Path,
        camera_name: str | None = None,
        buffer_mb: float = DEFAULT_BUFFER_MB,
        first_track: int = 1,
        record_every_s: float = FRAME_EVERY_S,
    ) -> None:
        """Only a named camera can freeze, or has its aim remembered across restarts. A film has no name."""
        self._camera_name, self._kept_aim = camera_name, KeptAim(data_dir / "camera-aim.npz", camera_name)
        self._reader = CardReader()
        self._recorder = Recorder(PictureBuffer(data_dir, buffer_mb), record_every_s)
        self._frame: Frame | None = None
        self._untold: list[Sighting] = []
        self._seen_s = 0.0
        self._watcher = self._new_watcher(layout, first_track, self._kept_aim.load(layout.view))

    @property
    def layout(self) -> Layout:
        return self._watcher.layout

    @property
    def size(self) -> tuple[int, int]:
        """What to ask of a USB camera."""
        return size_for(self.layout)

    @property
    def rest_s(self) -> float:
        """How far apart the frames of a film may be just now, and still show all that the watcher sees."""
        if not self._watcher.is_dozing:
            return 0.0
        return _IDLE_REST_S if self._recorder.is_idle else _STILL_REST_S

    def see(self, frame: Frame, at_s: float, wall_s: float) -> list[Sighting]:
        self._frame, self._seen_s = frame, at_s
        seen, self._untold = [*self._untold, *self._watcher.see(frame, at_s)], []
        self._recorder.record(frame, at_s, wall_s, self._watcher, seen)
        self._kept_aim.keep(self._watcher.aim, self.layout.view)
        return seen

    def forget(self) -> None:
        """The camera has failed, and the table has been told: every track ends."""
        self._frame = None
        self._watcher = self._new_watcher(self.layout, self._watcher.next_track, self._watcher.aim)

    def calibrate(self, layout: Layout) -> None:
        """Also takes the camera's present aim as the right one."""
        self._untold += self._watcher.take_back(self._seen_s)
        self._kept_aim.drop()
        self._watcher = self._new_watcher(layout, self._watcher.next_track, None)

    def snapshot(self, drawn: bool = False) -> bytes | None:
        if self._frame is None:
            return None
        return to_jpeg(drawn_on(self._frame, self._watcher) if drawn else self._frame)

    def inspect(self) -> dict[str, Any] | None:
        """The `cards` on the felt, the `findings` about the picture's quality, and the frame's `size`."""
        frame, watcher = self._frame, self._watcher
        if frame is None:
            return None
        outlines = [card.pose.outline(1.2) for card in watcher.cards.values()]
        findings = check_picture(frame, watcher.layout, watcher.glyph_mm, outlines, self._reader)
        height, width = frame.shape[:2]
        cards = [
            {
                "face": card.face,
                "confidence": card.confidence,
                "steady": card.steady,
                "zone": watcher.layout.zone_at(card.pose.centre.real, card.pose.centre.imag),
                "outline": [(x / width, y / height) for x, y in watcher.to_frame(card.pose.outline())],
            }
            for card in watcher.cards.values()
        ]
        return {"cards": cards, "findings": list(map(asdict, findings)), "size": (width, height)}

    def _new_watcher(self, layout: Layout, first_track: int, aim: Aim | None) -> Watcher:
        return Watcher(layout, self._reader, first_track, aim, can_freeze=self._camera_name is not None)
