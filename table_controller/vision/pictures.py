"""Opens picture files as people save them, and draws what was read on them."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from table_controller.vision.reader import Back, ReadCard
from table_controller.vision.reader.crops import Image

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"})
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF")
MOST_PIXELS = 120_000_000
MOST_BYTES = 250_000_000
MARK = (0, 220, 255)


class PictureError(Exception):
    """A picture cannot be read or written. The message names the cause and the next step."""


def load_picture(path: Path) -> Image:
    """The picture as upright 8-bit BGR, with anything transparent laid on white."""
    too_many = f"{path} has over {MOST_PIXELS // 10**6} megapixels. Scale it down and try again."
    try:
        if path.stat().st_size > MOST_BYTES:
            raise PictureError(f"{path} is over {MOST_BYTES // 10**6} MB. Scale it down and try again.")
        # Pillow warns of odd metadata and of large pictures; the size is checked here instead.
        with warnings.catch_warnings(action="ignore"), Pillow.open(path, formats=FORMATS) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise PictureError(too_many)
            ImageOps.exif_transpose(picture, in_place=True)
            return _as_bgr(picture)
    except Pillow.DecompressionBombError:
        raise PictureError(too_many) from None
    except FileNotFoundError:
        raise PictureError(f"{path} does not exist. Check the name.") from None
    except UnidentifiedImageError:
        raise PictureError(f"{path} is not a JPEG, PNG or WebP picture. Save it as one of those.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise PictureError(f"{path} cannot be opened ({error.strerror}). Check the file.") from None
        raise PictureError(f"{path} is damaged ({error}). Copy or save it again.") from None


def _as_bgr(picture: Pillow.Image) -> Image:
    if picture.mode.startswith(("I", "F")):
        # Cameras put 10, 12 or 16 bits in the same container, so the brightest pixel sets the scale.
        grey = np.nan_to_num(np.asarray(picture, np.float32))
        return cv2.cvtColor(
            cv2.convertScaleAbs(grey, alpha=255 / (float(grey.max()) or 1)), cv2.COLOR_GRAY2BGR
        )
    if picture.has_transparency_data:
        picture = Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)


def draw_cards(bgr: Image, cards: Iterable[ReadCard], backs: Iterable[Back] = ()) -> Image:
    """A copy with each index ringed and joined to its card's name and confidence, and each back ringed."""
    drawn = bgr.copy()
    for back in backs:
        place, thickness = (round(back.x), round(back.y)), max(1, round(back.side_px / 40))
        cv2.circle(drawn, place, round(back.side_px / 2), MARK, thickness, cv2.LINE_AA)
    for card in cards:
        thickness = max(1, round(card.size_px / 14))
        x, y = round(card.centre_x), round(card.centre_y)
        for index in card.indices:
            place = round(index.x), round(index.y)
            cv2.circle(drawn, place, round(index.size_px * 0.8), MARK, thickness, cv2.LINE_AA)
            cv2.line(drawn, place, (x, y), MARK, thickness, cv2.LINE_AA)
        text, font, scale = (
            f"{card.card} {card.confidence:.2f}",
            cv2.FONT_HERSHEY_SIMPLEX,
            max(0.45, card.size_px / 36),
        )
        (width, height), _ = cv2.getTextSize(text, font, scale, thickness)
        left, foot = x - width // 2, y + height // 2
        cv2.rectangle(drawn, (left - 3, foot - height - 3), (left + width + 3, foot + 3), (0, 0, 0), -1)
        cv2.putText(drawn, text, (left, foot), font, scale, MARK, thickness, cv2.LINE_AA)
    return drawn


def save_beside_others(bgr: Image, folder: Path, stem: str) -> Path:
    """Write a JPEG under a name that is still free, since the folder may hold the originals."""
    data = cv2.imencode(".jpg", bgr)[1].tobytes()
    path, number = folder / f"{stem}.jpg", 1
    try:
        while path.exists():
            number += 1
            path = folder / f"{stem}-{number}.jpg"
        path.write_bytes(data)
    except OSError as error:
        raise PictureError(f"{path} cannot be written ({error.strerror}). Choose another folder.") from None
    return path
