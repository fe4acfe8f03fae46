"""The fonts and artwork that scenes are drawn from."""

import shutil
import string
import subprocess
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import ImageFont

from table_controller.vision.reader.crops import Image
from table_controller.vision.reader.findings import SUITS
from training.paint import at_height, in_a_row, resized, trimmed
from training.strokes import stroke_alphabet, stroke_suits

FONT_FOLDERS = (Path("/usr/share/fonts"), Path("/usr/share/texmf/fonts"))
TEXT_FONTS = """
    RobotoSlab-Bold RobotoSlab-Regular RobotoSlab-Light C059-Bold C059-Roman P052-Bold P052-Roman
    NimbusRoman-Bold NimbusRoman-Regular NimbusSans-Bold NimbusSans-Regular NimbusSansNarrow-Bold
    NimbusSansNarrow-Regular NimbusMonoPS-Bold URWBookman-Demi URWBookman-Light URWGothic-Book URWGothic-Demi
    CharisSIL-Bold CharisSIL-Regular OldStandard-Bold DejaVuSans DejaVuSans-Bold DejaVuSerif DejaVuSerif-Bold
    LiberationSans-Bold LiberationSans-Regular LiberationSerif-Bold FreeSansBold FreeSerifBold
    texgyreheroscn-bold texgyreschola-bold
""".split()  # noqa: SIM905
SUIT_FONTS = ("DejaVuSans", "Symbola_hint", "FreeSerif", "LiberationSans-Regular", "DejaVuSansMono")
SUIT_SIGNS = dict(zip(SUITS, "♣♦♥♠", strict=True))
SUIT_NAMES = dict(zip(SUITS, ("club", "diamond", "heart", "spade"), strict=True))
COURT_NAMES = {"J": "jack", "Q": "queen", "K": "king"}
FONT_PX = 64


class SourceError(Exception):
    """Something that training draws from is missing."""


@cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    paths = sorted(path for folder in FONT_FOLDERS for path in folder.rglob(f"{name}.[ot]tf"))
    if not paths:
        raise SourceError(f"The font {name} is missing. Install the fonts that docs/card-reader.md lists.")
    return ImageFont.truetype(paths[0], FONT_PX)


@cache
def lettered(font: str, text: str) -> Image:
    mask = _font(font).getmask(text)
    return trimmed(np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1]).copy())


def any_text(rng: Random, text: str, height: float) -> Image:
    font = rng.choice(TEXT_FONTS)
    space = np.zeros((1, 1), np.uint8)
    letters = [
        resized(space, height / 3, height) if letter == " " else at_height(lettered(font, letter), height)
        for letter in text
    ]
    return in_a_row(letters, round(height * rng.uniform(0.05, 0.25)))


def any_word(rng: Random) -> str:
    letters = rng.choice([string.ascii_uppercase, string.digits, "AJQK0123456789$", "abdegkpqsoy"])
    return "".join(rng.choices(letters, k=rng.randint(1, 7)))


def any_sign(rng: Random) -> Image:
    """An ornament that is not a suit."""
    return lettered("DejaVuSans", rng.choice("★★☆$$€☀☺♪♔©"))


def any_suits(rng: Random, for_cameras: bool = False) -> dict[str, Image]:
    if rng.random() < (0.9 if for_cameras else 0.65):
        return stroke_suits(rng, for_cameras)
    font = rng.choice(SUIT_FONTS)
    return {suit: lettered(font, sign) for suit, sign in SUIT_SIGNS.items()}


def any_alphabet(rng: Random) -> dict[str, Image]:
    """The glyphs of the ranks, with a ten as "1" and "0"."""
    if rng.random() < 0.58:
        return stroke_alphabet(rng)
    font = rng.choice(TEXT_FONTS)
    weight = np.ones((rng.choice([1, 1, 2, 3, 4]),) * 2, np.uint8)
    alphabet = {
        name: trimmed(cv2.dilate(np.pad(lettered(font, name), 3), weight)) for name in "A1234567890JQK"
    }
    if rng.random() < 0.3:
        alphabet["1"] = np.full((FONT_PX, rng.randint(6, 13)), 255, np.uint8)
    return alphabet


class Artwork:
    """Court figures and backs from the artwork folder. Without one, cards get doodles in their place."""

    def __init__(self, folder: Path | None = None) -> None:
        self.courts: dict[str, list[Image]] = {}
        self.others: list[Image] = []
        if folder is None:
            return
        for rank, court in COURT_NAMES.items():
            for suit, name in SUIT_NAMES.items():
                standard = _load(folder / "standard" / f"{court}_of_{name}s.png")
                jumbo = _load(folder / "jumbo-vertical" / f"{name}{court.title()}.svg")
                self.courts[rank + suit] = [_inside(standard, 0.145, 0.1), _inside(jumbo, 0.275, 0.245)]
        names = ("standard/back.png", "jumbo-vertical/redBack.svg", "jumbo-vertical/blueBack.svg")
        self.others = [_inside(_load(folder / name), 0.06, 0.05) for name in names]
        self.others += [figures[0] for figures in self.courts.values()]


def _inside(picture: Image, across: float, down: float) -> Image:
    left, top = round(picture.shape[1] * across), round(picture.shape[0] * down)
    return resized(picture[top:-top, left:-left], 160, 250)


def _load(path: Path) -> Image:
    if not path.is_file():
        raise SourceError(f"{path} is missing. Lay the artwork out as docs/card-reader.md describes.")
    if path.suffix != ".svg":
        data = path.read_bytes()
    elif shutil.which("rsvg-convert"):
        data = subprocess.run(["rsvg-convert", "-h", "600", path], capture_output=True, check=True).stdout
    else:
        raise SourceError("rsvg-convert is missing. Install librsvg2-bin.")
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if picture is None:
        raise SourceError(f"{path} is not a picture. Fetch the artwork again.")
    if picture.shape[2] == 3:
        return picture
    share = picture[..., 3:] / 255
    return np.asarray(picture[..., :3] * share + 255 * (1 - share), np.uint8)
