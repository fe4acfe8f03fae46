"""The recent past as JPEG files, from which a round's evidence is picked.

The camera's process writes them and the table's reads them. All that is known of a picture is in its name,
so there is no index to fall out of step in a crash.
"""

import contextlib
import re
import shutil
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from table_controller.vision.geometry import Point

DEFAULT_BUFFER_MB = 1000
# Pictures give way long before the journal could find the disk full.
RESERVE_BYTES = 500 * 2**20
_OUTLINE_STEPS = 10_000
_NAME = re.compile(
    r"([0-9]{13})-(?:frame-([0-9]{1,4})|crop-([0-9]{1,12})((?:-[0-9]{1,5}){8})|stacks-([a-z0-9]{1,16})-([1-9]))\.jpg"
)
ShotKind = Literal["frame", "crop", "stacks"]


@dataclass(frozen=True)
class Shot:
    """A whole frame, with the number of cards down in it; or one card's crop, with its place in the frame;
    or one box's stacks, from a side camera.
    """

    wall_s: float
    cards_down: int = 0
    track: int | None = None
    outline: tuple[Point, ...] | None = None
    camera: str | None = None
    box: int | None = None

    @property
    def kind(self) -> ShotKind:
        return "stacks" if self.camera else "frame" if self.track is None else "crop"

    @property
    def name(self) -> str:
        if self.camera:
            return f"{round(self.wall_s * 1000):013d}-stacks-{self.camera}-{self.box}.jpg"
        if self.outline is None:
            return f"{round(self.wall_s * 1000):013d}-frame-{self.cards_down}.jpg"
        steps = (round(min(max(value, 0), 1) * _OUTLINE_STEPS) for point in self.outline for value in point)
        return f"{round(self.wall_s * 1000):013d}-crop-{self.track}-{'-'.join(map(str, steps))}.jpg"

    @classmethod
    def from_name(cls, name: str) -> Self | None:
        match = _NAME.fullmatch(name)
        if match is None:
            return None
        if match[5] is not None:
            return cls(int(match[1]) / 1000, camera=match[5], box=int(match[6]))
        if match[2] is not None:
            return cls(int(match[1]) / 1000, cards_down=int(match[2]))
        values = [int(step) / _OUTLINE_STEPS for step in match[4].split("-")[1:]]
        outline = tuple(zip(values[::2], values[1::2], strict=True))
        return cls(int(match[1]) / 1000, track=int(match[3]), outline=outline)


def buffer_folder(data_dir: Path) -> Path:
    return data_dir / "evidence" / "buffer"


def list_shots(folder: Path) -> list[tuple[Path, Shot]]:
    """Oldest first. Other files are not ours, and are left alone."""
    named = ((path, Shot.from_name(path.name)) for path in sorted(folder.glob("*.jpg")))
    return [(path, shot) for path, shot in named if shot is not None]


class PictureBuffer:
    """When it is full, or the disk nearly is, the oldest pictures go."""

    def __init__(self, data_dir: Path, cap_mb: float = DEFAULT_BUFFER_MB, camera: str | None = None) -> None:
        """Each side `camera` has a cap of its own, and minds only its own pictures."""
        self._folder = buffer_folder(data_dir)
        self._draft = self._folder / (f"writing-{camera}" if camera else "writing")
        self._cap_bytes = cap_mb * 2**20
        self._held: deque[tuple[Path, int]] = deque()
        for path in (path for path, shot in list_shots(self._folder) if shot.camera == camera):
            with contextlib.suppress(OSError):
                self._held.append((path, path.stat().st_size))
        self._held_bytes = sum(size for _, size in self._held)

    def add(self, shot: Shot, jpeg: bytes) -> bool:
        """False if there was no room, or the disk refused."""
        path, draft = self._folder / shot.name, self._draft
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            while not self._has_room(len(jpeg)):
                if not self._held:
                    return False
                oldest, size = self._held.popleft()
                self._held_bytes -= size
                oldest.unlink(missing_ok=True)
            draft.write_bytes(jpeg)
            draft.replace(path)
        except OSError:
            return False
        self._held.append((path, len(jpeg)))
        self._held_bytes += len(jpeg)
        return True

    def _has_room(self, size_bytes: int) -> bool:
        if self._held_bytes + size_bytes > self._cap_bytes:
            return False
        return shutil.disk_usage(self._folder).free - size_bytes >= RESERVE_BYTES
