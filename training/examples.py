"""Turns labelled scenes into what each network is shown, and what it should answer."""

import math
from dataclasses import dataclass, replace

import numpy as np

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import Floats, Image, Pyramid, Window, corrected, to_glyph
from table_controller.vision.reader.findings import RANKS, SUITS
from training.scenes import Label, Scene

FINDER_GLYPHS_PX = (6.5, 28)
NO_INDEX_OUTSIDE_PX = (5, 36)
# A score of IGNORED is left out of the loss.
IGNORED = -1
NO_INDEX_MISFIT = 1.35


class Shown(Pyramid):
    """A scene ready for cropping, with the labels of the indices that could be read in it."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene.picture)
        self.scene = scene
        self.readable = [label for label in scene.labels if not label.hidden]
        self._truths = np.array([label.pose for label in self.readable])

    def has_index_at(self, pose: tuple[float, ...]) -> bool:
        return any(
            math.dist(label.pose[:2], pose[:2]) < 0.4 * label.pose[3]
            and math.cos(label.pose[2] - pose[2]) > 0.7
            for label in self.scene.labels
        )

    def nearest(self, pose: Floats) -> tuple[float, Label | None]:
        """How badly a pose fits any index, with 1 as the most that the namer should put right, and which."""
        if not self.readable:
            return math.inf, None
        right, down, turn, growth = corrections(pose[None], self._truths).T
        misfits = np.abs([np.hypot(right, down) / 0.5, turn / 0.65, growth / 0.5]).max(0)
        return misfits.min(), self.readable[misfits.argmin()]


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
            x, y, angle, size = label.pose
            centre = label.centre[0] + left, label.centre[1] + top
            labels.append(replace(label, pose=(x + left, y + top, angle, size), centre=centre))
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
        x, y, angle, size = label.pose
        size /= shrink
        if label.rank_shown <= 0.5 or not NO_INDEX_OUTSIDE_PX[0] < size < NO_INDEX_OUTSIDE_PX[1]:
            continue
        dx, dy = (x + 0.5) / stride - cell_x, (y + 0.5) / stride - cell_y
        distance = np.hypot(dx, dy)
        targets[outputs.SCORE, (distance < max(1.3, size / 16)) & np.isinf(nearest)] = IGNORED
        if label.legible and FINDER_GLYPHS_PX[0] < size < FINDER_GLYPHS_PX[1]:
            own = (distance < 0.8) & (distance < nearest)
            nearest[own] = distance[own]
            targets[outputs.SCORE, own] = 1
            targets[outputs.OFFSET, own] = dx[own], dy[own]
            targets[outputs.DOWN, own] = [[math.cos(angle)], [math.sin(angle)]]
            targets[outputs.LOG_SIZE, own] = math.log(size / outputs.USUAL_GLYPH_PX)
    return targets


def corrections(poses: Floats, truths: Floats) -> Floats:
    """What `corrected` needs to turn each pose into its truth."""
    turns = (truths[:, 2] - poses[:, 2] + math.pi) % math.tau - math.pi
    return np.column_stack([to_glyph(poses, truths), turns, np.log(truths[:, 3] / poses[:, 3])])


def wrong_finds(shown: Shown, cells: Floats) -> list[Example]:
    """The finder's mistakes: proposals that are no index, and indices that it posed badly."""
    scale = cells.shape[1] * outputs.STRIDE / shown.scene.picture.shape[0]
    poses, scores = outputs.proposals(cells, 0.12, scale)
    found = []
    for pose in poses[outputs.distinct(poses, scores, 0.45)[:50]]:
        misfit, label = shown.nearest(pose)
        if misfit > NO_INDEX_MISFIT:
            found.append(Example(shown, tuple(pose), None, 0.6))
        elif 0.6 < misfit < 1:
            found.append(Example(shown, tuple(pose), label, 0.2))
    return found


def followed(negative: Example, pose: Floats) -> Example:
    """A negative moved to where the namer would look next, which is where it is likeliest to be fooled."""
    still_none = negative.shown.nearest(pose)[0] > NO_INDEX_MISFIT and 4 < pose[3] < 80
    return Example(negative.shown, tuple(pose), None, 0.4) if still_none else negative


def near_misses(shown: Shown, rng: np.random.Generator) -> list[Example]:
    """A random place, indices too covered to name, and whole ones the wrong way up or the wrong size."""
    x, y, angle = rng.uniform(0, shown.scene.picture.shape[0], 3)
    poses = [(x, y, angle, rng.uniform(6, 24))]
    for label in shown.scene.labels:
        x, y, angle, size = label.pose
        if label.hidden and label.rank_shown > 0.3:
            poses.append(label.pose)
        elif label.legible:
            turns = [math.pi] * (label.face[0] in "69") + [rng.choice([-1, 1, -1, 1, 2]) * math.pi / 2]
            poses += [
                (x, y, angle + turn, size * rng.uniform(0.7, 1.1)) for turn in turns if rng.random() < 0.4
            ]
            if rng.random() < 0.15:
                wrong = corrected(
                    np.array([label.pose]), rng.uniform((0, 0, 0, 0.3), (1.2, 1.2, 0, 1), (1, 4))
                )
                poses.append(tuple(wrong[0]))
    return [
        Example(shown, pose, None) for pose in poses if shown.nearest(np.array(pose))[0] > NO_INDEX_MISFIT
    ]


def jittered(examples: list[Example], rng: np.random.Generator, spread: float) -> Floats:
    """The examples' poses, off by about as much as the finder's are."""
    errors = rng.standard_normal((len(examples), 4)).clip(-2.3, 2.3) * (0.1, 0.1, 0.14, 0.13)
    errors *= spread * rng.uniform(0.2, 1.2, (len(examples), 1)) * [[each.jitter] for each in examples]
    return corrected(np.array([example.pose for example in examples]), errors)


def cropped(examples: list[Example], poses: Floats, window: Window) -> Image:
    return np.concatenate(
        [example.shown.crops(pose[None], window) for example, pose in zip(examples, poses, strict=True)]
    )


def classes(labels: list[Label]) -> Image:
    """Rows of (rank, suit, whether the corner is a right one)."""
    return np.array([(RANKS.index(each.face[0]), SUITS.index(each.face[1]), each.right) for each in labels])
