"""What a table keeps of each side camera in its data folder: its calibration, and the chips it has learnt."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from table_controller.game.errors import SettingsError
from table_controller.game.textfile import load_toml
from table_controller.vision.layout_file import LayoutError, problems_in, replace_file, to_toml
from table_controller.vision.side.view import SideView

NAME = r"[a-z][a-z0-9]{0,15}"
MOST_CHIPS_BYTES = 2 * 2**20
_HEADING = """\
# Where a side camera stands over the layout's felt, in millimetres, and how it looks at it.
# The calibration page works this out from the marks.
"""


def cameras_in(file_names: Iterable[str]) -> list[str]:
    return sorted(found[1] for name in file_names if (found := re.fullmatch(rf"side-({NAME})\.toml", name)))


@dataclass(frozen=True)
class SideFiles:
    """Every method raises LayoutError."""

    folder: Path
    camera: str

    @property
    def view_path(self) -> Path:
        return self.folder / f"side-{self.camera}.toml"

    @property
    def chips_path(self) -> Path:
        return self.folder / f"side-{self.camera}.chips"

    @property
    def paths(self) -> tuple[Path, Path]:
        return self.view_path, self.chips_path

    def view(self) -> SideView | None:
        """None until it has been calibrated."""
        try:
            return SideView.model_validate(load_toml(self.view_path)) if self.view_path.exists() else None
        except SettingsError as error:
            raise LayoutError(f"The side camera's calibration {error}") from error
        except ValidationError as error:
            raise LayoutError(
                f"{self.view_path} cannot be used: {problems_in(error)}. Mend it, or delete it and "
                f"calibrate the camera again at /calibrate/side/{self.camera}."
            ) from error

    def chips(self) -> bytes:
        """As `ChipSet.to_bytes` gives them. Empty until some have been enrolled."""
        try:
            with self.chips_path.open("rb") as file:
                return file.read(MOST_CHIPS_BYTES)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise LayoutError(
                f"Cannot read {self.chips_path}: {error.strerror}. Check who owns it."
            ) from error

    def save_view(self, view: SideView) -> None:
        replace_file(self.view_path, to_toml(view, _HEADING).encode())

    def save_chips(self, chips: bytes) -> None:
        replace_file(self.chips_path, chips)
