"""The pictures that a round keeps, picked from the camera's buffer. The table journals their hashes.

Every call reads or writes the disk, so none belongs on the table's loop. Use one worker thread.
"""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from table_controller.vision.buffer import RESERVE_BYTES, Shot, ShotKind, buffer_folder, list_shots
from table_controller.vision.geometry import Point

_FLAGGED = "flagged"
_NAME = re.compile(r"r([0-9]{1,12})-(.*)")


@dataclass(frozen=True)
class Picture:
    name: str
    sha256: str
    wall_s: float
    kind: ShotKind
    track: int | None = None
    outline: tuple[Point, ...] | None = None  # a crop's card, in fractions of the whole frame
    camera: str | None = None  # of `stacks`, as is the box
    box: int | None = None


class EvidenceStore:
    def __init__(self, data_dir: Path, budget_mb: float) -> None:
        self._buffer = buffer_folder(data_dir)
        self._kept = self._buffer.parent / "rounds"
        self._budget_bytes = budget_mb * 2**20
        self._round_bytes: dict[int, int] | None = None

    def keep(self, round: int, from_wall_s: float, to_wall_s: float, flagged: bool) -> list[Picture]:
        """All that the round now keeps, oldest first. A later call may add to them, and never takes away."""
        folder = self._kept / str(round)
        shots = [pair for pair in _current(self._buffer, from_wall_s) if pair[1].wall_s <= to_wall_s]
        if not flagged:
            shots = [] if list_shots(folder) else _final_frame(shots)
        for path, _ in shots:
            # The camera may have dropped it since the listing, and a full disk must not stop the game.
            with contextlib.suppress(OSError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                _hold(path, folder / path.name)
        if not folder.is_dir():
            return []
        with contextlib.suppress(OSError):
            if flagged:
                (folder / _FLAGGED).touch()
            _sync(folder)
            _sync(self._kept)
        self._sizes()[round] = _size_bytes(folder)
        return [
            Picture(
                _name(round, path),
                _sha256(path),
                shot.wall_s,
                shot.kind,
                shot.track,
                shot.outline,
                shot.camera,
                shot.box,
            )
            for path, shot in list_shots(folder)
        ]

    def release_before(self, wall_s: float) -> None:
        """Frees the buffer of what no round can still ask for. Kept pictures stay."""
        wanted = dict(_current(self._buffer, wall_s))
        for path, shot in list_shots(self._buffer):
            if shot.wall_s < wall_s and path not in wanted:
                path.unlink(missing_ok=True)

    def prune(self, spare: Collection[int] = ()) -> list[str]:
        """Deletes whole rounds until the rest fit the budget and the disk, and names the pictures deleted.

        The oldest unflagged rounds go first, then the oldest flagged ones, and those in `spare` (rounds that
        await a ruling) last of all.
        """
        sizes = self._sizes()
        if not sizes:
            return []
        shortfall_bytes = RESERVE_BYTES - shutil.disk_usage(self._kept).free
        if shortfall_bytes > 0 and list_shots(self._buffer):
            shortfall_bytes = 0  # the buffer gives way first
        excess_bytes = max(sum(sizes.values()) - self._budget_bytes, shortfall_bytes)
        if excess_bytes <= 0:
            return []
        deleted = []
        for round in sorted(sizes, key=lambda n: (n in spare, (self._kept / str(n) / _FLAGGED).exists(), n)):
            folder = self._kept / str(round)
            deleted += [_name(round, path) for path, _ in list_shots(folder)]
            shutil.rmtree(folder, ignore_errors=True)
            excess_bytes -= sizes.pop(round)
            if excess_bytes <= 0:
                break
        return deleted

    def path(self, name: str) -> Path | None:
        """The file of a kept picture. None for one that was pruned, and for any other name."""
        match = _NAME.fullmatch(name)
        if match is None or Shot.from_name(match[2]) is None:
            return None
        path = self._kept / match[1] / match[2]
        return path if path.is_file() else None

    def _sizes(self) -> dict[int, int]:
        if self._round_bytes is None:
            folders = (path for path in self._kept.glob("*") if path.name.isdecimal())
            self._round_bytes = {int(folder.name): _size_bytes(folder) for folder in folders}
        return self._round_bytes


def _current(buffer: Path, wall_s: float) -> list[tuple[Path, Shot]]:
    """What shows the table from then on. A side camera's picture of a box holds until its next one."""
    shots = list_shots(buffer)
    standing = {(s.camera, s.box): (path, s) for path, s in shots if s.camera and s.wall_s < wall_s}
    return [*standing.values(), *(pair for pair in shots if pair[1].wall_s >= wall_s)]


def _final_frame(shots: list[tuple[Path, Shot]]) -> list[tuple[Path, Shot]]:
    """The last frame with the most cards down: after it the sweep begins."""
    frames = [pair for pair in shots if pair[1].kind == "frame"]
    return sorted(frames, key=lambda pair: pair[1].cards_down)[-1:]


def _hold(buffered: Path, kept: Path) -> None:
    if kept.exists():
        return
    try:
        kept.hardlink_to(buffered)
    except OSError:
        draft = kept.with_name("writing")
        shutil.copyfile(buffered, draft)
        draft.replace(kept)
    # The journal is about to vouch for this file, so it must outlast a power cut.
    _sync(kept)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _name(round: int, path: Path) -> str:
    return f"r{round}-{path.name}"


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _size_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path, _ in list_shots(folder))
