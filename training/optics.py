"""What light and a camera do to a scene."""

from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Image
from training import paint
from training.paint import log_uniform


def photographed(rng: Random, picture: Image, glyph_px: float, is_streamed: bool = False) -> Image:
    """Blur grows with `glyph_px`, so that an index stays only just legible at worst."""
    picture = (_streamed if is_streamed else _blurred)(rng, _lit(rng, picture), glyph_px)
    if rng.random() < 0.15 and picture[::8, ::8].mean() < 200:
        # Overexposure comes after the lens's blur, so it eats thin strokes first.
        paper = float(np.percentile(picture[::8, ::8], 95))
        picture = cv2.convertScaleAbs(picture, alpha=rng.uniform(255, 330) / max(paper, 80))
    side = picture.shape[0]
    if rng.random() < 0.7:
        grain = paint.noise(rng, side, side) * (
            log_uniform(rng, 0.01, 0.07) * float(picture[::8, ::8].std()) + 1
        )
        channels = [grain, grain[::-1], grain[:, ::-1]] if rng.random() < 0.4 else [grain] * 3
        picture = cv2.add(picture, cv2.merge(channels), dtype=cv2.CV_8U)
    if rng.random() < 0.25:
        amount = rng.uniform(0.3, 1.5)
        picture = cv2.addWeighted(
            picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.8, 2)), -amount, 0
        )
    if rng.random() < 0.3:
        grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        saturation = 0 if rng.random() < 0.17 else rng.uniform(0.4, 1.4)
        picture = cv2.addWeighted(picture, saturation, grey, 1 - saturation, 0)
    if rng.random() < 0.8:
        picture = _compressed(picture, rng.randint(25 if glyph_px > 11 else 50, 95))
    return picture


def _compressed(picture: Image, quality: int) -> Image:
    data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def _wobbled(rng: Random, picture: Image) -> Image:
    """Video builds each frame from scraps of the last, so that outlines are a little out of true."""
    side, most_px = picture.shape[0], rng.choice([0, rng.uniform(0.3, 0.75)])
    rows, columns = np.indices((side, side), np.float32)
    across, down = (paint.cloud(rng, side, side // 3, side // 3) * most_px for _ in range(2))
    return cv2.remap(picture, columns + across, rows + down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _lit(rng: Random, picture: Image) -> Image:
    side = picture.shape[0]
    light = 1 + paint.cloud(rng, side, 3, 3) * rng.uniform(0, 0.15)
    if rng.random() < 0.3:
        edge = paint.cloud(rng, side, 4, 4) * log_uniform(rng, 2, 40)
        light *= 1 - np.clip(edge, 0, 1) * rng.uniform(0.2, 0.6)
    if rng.random() < 0.25:
        glare = np.clip(paint.cloud(rng, side, 6, 6) * rng.uniform(0.2, 0.6), 0, rng.uniform(0.3, 0.75))
        picture = cv2.blendLinear(np.full_like(picture, 255), picture, glare, 1 - glare)
    gain = rng.choice([rng.uniform(0.8, 1.3), rng.uniform(0.8, 1.05), log_uniform(rng, 0.25, 1)])
    cast = rng.choice([0.04, 0.1, 0.25])
    gains = [light * (gain * rng.uniform(1 - cast, 1 + cast)) for _ in range(3)]
    picture = cv2.multiply(picture, cv2.merge(gains), dtype=cv2.CV_8U)
    if rng.random() < 0.12 and gain > 0.8:
        # A veil: a stream dims its picture between rounds, and a dirty dome or flare greys it.
        veil, share = paint.near(rng, (rng.choice([10, 30, 120]),) * 3, 20), rng.uniform(0.25, 0.6)
        picture = cv2.addWeighted(picture, 1 - share, paint.filled(side, side, veil), share, 0)
    floor = rng.choice([0, 0, rng.uniform(0, 50)])
    curve = floor + (255 - floor) * np.linspace(0, 1, 256) ** log_uniform(rng, 0.65, 1.5)
    return cv2.LUT(picture, curve.astype(np.uint8))


def _blurred(rng: Random, picture: Image, glyph_px: float) -> Image:
    kind = rng.random()
    if kind < 0.33:
        return cv2.GaussianBlur(picture, (0, 0), max(0.3, glyph_px * rng.uniform(0.02, 0.1)))
    if kind < 0.43:
        streak = paint.turned(
            np.full((1, max(2, round(glyph_px * rng.uniform(0.1, 0.35)))), 255, np.uint8), rng.uniform(0, 180)
        )
        streak = np.pad(streak, [(0, 1 - length % 2) for length in streak.shape]) + 1e-3
        return cv2.filter2D(picture, -1, (streak / streak.sum()).astype(np.float32))
    return _streamed(rng, picture, glyph_px) if kind < 0.7 and glyph_px > 9 else picture


def _streamed(rng: Random, picture: Image, glyph_px: float) -> Image:
    """A stream is compressed while it is small, so its faults are enlarged with it."""
    side = picture.shape[0]
    width, height = (side * min(1, rng.uniform(7, 14) / glyph_px) for _ in range(2))
    # Some scalers drop or repeat pixels instead of averaging them, which leaves a spade as lumpy as a club.
    shrinking = rng.choice([cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_NEAREST_EXACT])
    enlarging = rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4, cv2.INTER_NEAREST_EXACT])
    small = cv2.resize(_wobbled(rng, picture), (round(width), round(height)), interpolation=shrinking)
    if rng.random() < 0.4:
        amount = rng.uniform(0.3, 1)
        small = cv2.addWeighted(small, 1 + amount, cv2.GaussianBlur(small, (0, 0), 1), -amount, 0)
    return cv2.resize(_compressed(small, rng.randint(35, 95)), (side, side), interpolation=enlarging)
