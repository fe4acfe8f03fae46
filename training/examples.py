"""Turns labelled scenes into what each network is shown, and what it should answer."""

import math
from dataclasses import dataclass, replace

import numpy as np

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import (
    Floats,
    Image,
    Pyramid,
    Window,
    axes,
    corrected,
    from_axes,
    places,
    to_glyph,
)
from table_controller.vision.reader.findings import RANKS, SUITS
from training.scenes import HIDDEN, WHOLE, Label, Scene

FINDER_GLYPHS_PX = (6.5, 28)
NO_INDEX_OUTSIDE_PX = (5, 36)
# A score of IGNORED is left out of the loss.
IGNORED = -1
NO_INDEX_MISFIT = 1.35


class Shown(Pyramid):
    """A scene ready for cropping, with the labels of the indices whose rank or suit could be read in it."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene.picture)
        self.scene = scene
        # A mirrored index is none, but an A or an 8 can pass for a true one, and nothing is lost if it does.
        self.readable = [
            label
            for label in scene.labels
            if label.rank_shown > HIDDEN[0] or (label.suit_shown >= WHOLE[1] and label.face != "back")
            if not label.mirrored or label.face[0] in "A8"
        ]

    def has_index_at(self, pose: tuple[float, ...]) -> bool:
        return any(
            math.dist(label.pose[:2], pose[:2]) < 0.4 * label.pose[3]
            and math.cos(label.pose[2] - pose[2]) > 0.7
            for label in self.scene.labels
        )

    def nearest(self, pose: Floats) -> tuple[float, Label | None]:
        """How badly a pose fits any index, with 1 as the most that the namer should put right, and which."""
        x, y, angle, size = pose[:4].tolist()
        best: tuple[float, Label | None] = math.inf, None
        for label in self.readable:
            misfit = math.hypot(label.pose[0] - x, label.pose[1] - y) / (0.5 * size)
            if misfit < best[0]:
                turn, growth = math.remainder(label.pose[2] - angle, math.tau), math.log(label.pose[3] / size)
                misfit = max(misfit, abs(turn) / 0.65, abs(growth) / 0.5)
                best = (misfit, label) if misfit < best[0] else best
        return best


@dataclass(frozen=True)
class Example:
    """A place to crop. It has no label where there is no index to read."""

    shown: Shown
    pose: tuple[float, ...]
    label: Label | None
    # A pose that a network proposed has its errors already.
    jitter: float = 1


def mosaic(scenes: list[Scene]) -> Scene:
    """Four scenes as one. At half size it shows the finder what the pyramid's coarser levels look like."""
    side, labels = scenes[0].picture.shape[0], []
    for number, scene in enumerate(scenes):
        left, top = number % 2 * side, number // 2 * side
        for label in scene.labels:
            x, y, *rest = label.pose
            centre, suit_at = (point + complex(left, top) for point in (label.centre, label.suit_at))
            labels.append(replace(label, pose=(x + left, y + top, *rest), centre=centre, suit_at=suit_at))
    rows = [np.hstack([scene.picture for scene in pair]) for pair in (scenes[:2], scenes[2:])]
    return Scene(np.vstack(rows), labels)


def finder_targets(scene: Scene, shrink: int = 1) -> Floats:
    """The finder's outputs as they should be, with the score as 1, 0 or IGNORED."""
    stride = outputs.STRIDE * shrink
    rows, columns = (length // stride for length in scene.picture.shape[:2])
    targets = np.zeros((outputs.FINDER_OUTPUTS, rows, columns), np.float32)
    nearest = np.full((rows, columns), np.inf)
    cell_y, cell_x = np.mgrid[:rows, :columns] + 0.5
    for label in scene.labels:
        x, y, angle, size, *slant = label.pose
        size /= shrink
        if label.rank_shown <= 0.5 or not NO_INDEX_OUTSIDE_PX[0] < size < NO_INDEX_OUTSIDE_PX[1]:
            continue
        dx, dy = (x + 0.5) / stride - cell_x, (y + 0.5) / stride - cell_y
        distance = np.hypot(dx, dy)
        targets[outputs.SCORE, (distance < max(1.3, size / 16)) & np.isinf(nearest)] = IGNORED
        if label.rank_shown >= WHOLE[0] and FINDER_GLYPHS_PX[0] < size < FINDER_GLYPHS_PX[1]:
            own = (distance < 0.8) & (distance < nearest)
            nearest[own] = distance[own]
            targets[outputs.SCORE, own] = 1
            targets[outputs.OFFSET, own] = dx[own], dy[own]
            targets[outputs.DOWN, own] = [[math.cos(angle)], [math.sin(angle)]]
            targets[outputs.LOG_SIZE, own] = math.log(size / outputs.USUAL_GLYPH_PX)
            targets[outputs.SLANT, own] = np.array(slant)[:, None]
    return targets


def corrections(poses: Floats, truths: Floats) -> Floats:
    """What `corrected` needs to turn each pose into its truth."""
    steps = places(truths) - places(poses), *axes(truths)
    within = from_axes(*(to_glyph(poses, step) for step in steps))
    within[:, 2], within[:, 3] = (within[:, 2] + math.pi / 2) % math.tau - math.pi, np.log(within[:, 3])
    return within


def wrong_finds(shown: Shown, cells: Floats) -> list[Example]:
    """The finder's mistakes: proposals that are no index, and indices that it posed badly."""
    scale = cells.shape[1] * outputs.STRIDE / shown.scene.picture.shape[0]
    poses, scores = outputs.proposals(cells, 0.12, scale)
    found = []
    for pose in poses[outputs.distinct(poses, scores, 0.45)[:60]]:
        misfit, label = shown.nearest(pose)
        if misfit > NO_INDEX_MISFIT:
            found.append(Example(shown, tuple(pose), None, 0.6))
        elif 0.35 < misfit < 1 and label and not label.mirrored:
            found.append(Example(shown, tuple(pose), label, 0.2))
    return found


def followed(negative: Example, pose: Floats) -> Example:
    """A negative moved to where the namer would look next, which is where it is likeliest to be fooled."""
    still_none = negative.shown.nearest(pose)[0] > NO_INDEX_MISFIT and 4 < pose[3] < 80
    return replace(negative, pose=tuple(pose), jitter=0.4) if still_none else negative


def near_misses(shown: Shown, rng: np.random.Generator) -> list[Example]:
    """A random place, covered or mirrored indices, and whole ones the wrong way up or the wrong size."""
    x, y, angle = rng.uniform(0, shown.scene.picture.shape[0], 3)
    poses: list[tuple[float, ...]] = [(x, y, angle, rng.uniform(6, 24), 0.0, 0.0)]
    for label in shown.scene.labels:
        x, y, angle, size, *slant = label.pose
        if label not in shown.readable:
            poses += [label.pose] * (label.rank_shown > 0.3) * (1 + label.mirrored)
        elif label.legible:
            turns = [math.pi] * (label.face[0] in "69") + [rng.choice([-1, 1, -1, 1, 2]) * math.pi / 2]
            poses += [
                (x, y, angle + turn, size * rng.uniform(0.7, 1.1), *slant)
                for turn in turns
                if rng.random() < 0.35
            ]
            if rng.random() < 0.15:
                change = rng.uniform((0, 0, 0, 0.3, 0, 0), (1.2, 1.2, 0, 1, 0, 0), (1, 6))
                poses.append(tuple(corrected(np.array([label.pose]), change)[0]))
    return [
        Example(shown, pose, None) for pose in poses if shown.nearest(np.array(pose))[0] > NO_INDEX_MISFIT
    ]


def jittered(examples: list[Example], rng: np.random.Generator, spread: float) -> Floats:
    """The examples' poses, off by about as much as the finder's are."""
    errors = rng.standard_normal((len(examples), 6)).clip(-2.3, 2.3) * (0.1, 0.1, 0.14, 0.13, 0.075, 0.075)
    errors *= spread * rng.uniform(0.2, 1.2, (len(examples), 1)) * [[each.jitter] for each in examples]
    return corrected(np.array([example.pose for example in examples]), errors)


def cropped(examples: list[Example], poses: Floats, window: Window) -> Image:
    crops = np.empty((len(poses), window.height, window.width, 3), np.uint8)
    steps = zip(places(poses).tolist(), *(axis.tolist() for axis in axes(poses)), strict=True)
    for example, crop, (at, right, down) in zip(examples, crops, steps, strict=True):
        example.shown.cut(at, right, down, window, crop)
    return crops


def classes(labels: list[Label]) -> Image:
    """Rows of (rank, suit, whether the corner is a right one)."""
    return np.array([(RANKS.index(each.face[0]), SUITS.index(each.face[1]), each.right) for each in labels])
