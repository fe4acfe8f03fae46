"""One round of training: draw fresh scenes, then teach each network from them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import (
    CARD_WINDOW,
    INDEX_WINDOW,
    Floats,
    Image,
    corrected,
    normalised,
    places,
    to_glyph,
)
from training import examples
from training.examples import Example, Shown
from training.learner import Learner
from training.scenes import HIDDEN, WHOLE, Label, Scene, draw_scene, mirrored
from training.sources import Artwork

SCENES_A_STEP = 2
POSITIVES_A_STEP, NEGATIVES_A_STEP = 84, 44
MIRROR_IMAGES_A_STEP = 6
CARDLESS_EVERY = 7
MIRRORED_EVERY = 24
# Turned from left to right, this is the index's window in a mirror image of the picture.
MIRROR_WINDOW = replace(INDEX_WINDOW, x=INDEX_WINDOW.width - 1 - INDEX_WINDOW.x)
# What gives the loss of each step, and how many steps to take.
Lesson = tuple[Callable[[int], Iterator[Tensor]], int]


@dataclass(frozen=True)
class Plan:
    seed: int
    rounds: int
    scenes: int


def tensor(values: Floats) -> Tensor:
    return torch.from_numpy(values.astype(np.float32, copy=False))


def _yes_or_no(logits: Tensor, truths: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truths.float(), reduction="none")


class Round(ABC):
    """Everything random in a round comes from the seed and its number, so a resumed run repeats it."""

    def __init__(self, plan: Plan, number: int, scenes: list[Scene], learners: dict[str, Learner]) -> None:
        self._plan, self._number, self._scenes, self._learners = plan, number, scenes, learners
        self._rng = np.random.default_rng([plan.seed, number])
        self._positives: list[Example] = []
        self._misposed: list[Example] = []
        self._negatives: list[Example] = []

    @staticmethod
    @abstractmethod
    def draw(plan: Plan, number: int, artwork: Artwork) -> list[Scene]: ...

    @abstractmethod
    def _lessons(self) -> dict[str, Lesson]: ...

    @abstractmethod
    def _near_misses(self, shown: Shown) -> list[Example]: ...

    def teach(self) -> dict[str, float]:
        """Each network's mean loss."""
        means = {}
        for name, (losses, steps) in self._lessons().items():
            means[name] = 0.0
            for step, loss in enumerate(losses(steps)):
                self._learners[name].step(loss, (self._number + step / steps) / self._plan.rounds)
                means[name] += loss.item() / steps
        return means

    def _finder_losses(self, name: str, steps: int) -> Iterator[Tensor]:
        for step in range(steps):
            batch = [(Shown(scene), 0) for scene in self._scenes[step::steps]]
            for shown, _ in batch:
                self._positives += [
                    Example(shown, label.pose, label) for label in shown.readable if not label.mirrored
                ]
                self._negatives += self._near_misses(shown)
            if step % 2:
                four = [self._scenes[n] for n in self._rng.choice(len(self._scenes), 4)]
                batch.append((Shown(examples.mosaic(four)), 1))
            pictures = tensor(np.stack([shown.level(level) for shown, level in batch]))
            targets = tensor(
                np.stack([examples.finder_targets(shown.scene, 2**level) for shown, level in batch])
            )
            cells = self._learners[name].answer(pictures.sub_(outputs.MID_GREY).permute(0, 3, 1, 2))
            for (shown, _), own in zip(batch, cells.detach().numpy(), strict=True):
                for find in examples.wrong_finds(shown, own):
                    (self._misposed if find.label else self._negatives).append(find)
            logits, scores = cells[:, outputs.SCORE], targets[:, outputs.SCORE]
            wanted = scores == 1
            focus = (logits.sigmoid() - wanted.float()).abs() * (scores != examples.IGNORED)
            misplaced = functional.smooth_l1_loss(cells[:, 1:], targets[:, 1:], reduction="none", beta=0.1)
            weights = torch.tensor([0.7, 0.7, 1, 1, 2, 2, 2])[:, None, None] * wanted[:, None]
            yield ((_yes_or_no(logits, wanted) * focus).sum() + (misplaced * weights).sum()) / (
                wanted.sum() / 2 + 25
            )

    def _pick(self, interest: Floats, count: int) -> list[int]:
        return list(self._rng.choice(len(interest), count, p=interest / interest.sum()))


class IndexRound(Round):
    def __init__(self, plan: Plan, number: int, scenes: list[Scene], learners: dict[str, Learner]) -> None:
        super().__init__(plan, number, scenes, learners)
        # The centrer is shown what the namer made of each place, as it will be when reading.
        self._corners: list[Example] = []
        self._decoys: list[tuple[Example, float]] = []

    @staticmethod
    def draw(plan: Plan, number: int, artwork: Artwork) -> list[Scene]:
        scenes = [
            draw_scene(f"{plan.seed} {number} {n}", artwork, cards=n % CARDLESS_EVERY > 0)
            for n in range(plan.scenes)
        ]
        return [mirrored(scene) if n % MIRRORED_EVERY == 1 else scene for n, scene in enumerate(scenes)]

    def _lessons(self) -> dict[str, Lesson]:
        return {
            "finder": (
                lambda steps: self._finder_losses("finder", steps),
                self._plan.scenes // SCENES_A_STEP,
            ),
            "namer": (self._namer_losses, self._plan.scenes * 9 // 20),
            "centrer": (self._centrer_losses, self._plan.scenes // 7),
        }

    def _near_misses(self, shown: Shown) -> list[Example]:
        return examples.near_misses(shown, self._rng)

    def _namer_losses(self, steps: int) -> Iterator[Tensor]:
        # What the namer gets right with ease is seldom shown again, and what fools it often.
        pool = self._positives + self._misposed[: len(self._positives) // 3]
        # In a mirror a 9, a 10 and a J pass most easily for other ranks, so they are shown most.
        handed = [
            each
            for ranks in ("2345679TJQK", "69TJ", "9TJK")
            for each in self._positives
            if each.label and each.label.face[0] in ranks
        ]
        doubt, interest = np.full(len(pool), 0.6), np.full(len(self._negatives), 0.25)
        for _ in range(steps):
            chosen, picked = self._pick(doubt, POSITIVES_A_STEP), self._pick(interest, NEGATIVES_A_STEP)
            batch, count = [pool[n] for n in chosen] + [self._negatives[n] for n in picked], len(chosen)
            poses = examples.jittered(batch, self._rng, 1)
            crops = np.concatenate(
                [examples.cropped(batch, poses, INDEX_WINDOW), self._mirror_images(handed)]
            )
            answers = self._learners["namer"].answer(tensor(normalised(crops)))
            named, rejected = answers[:count], answers[count:]
            interest[picked] = 0.03 + self._follow(
                batch, picked, poses, answers[: len(batch)].detach().numpy()
            )
            labels = [example.label for example in batch if example.label]
            rank, suit, right = torch.from_numpy(examples.classes(labels)).T
            misread = _misreading(named, labels, rank, suit)
            doubt[chosen] = 0.1 + 0.7 * misread.detach().numpy().clip(0, 1)
            denied = functional.softplus(
                rejected[:, [outputs.IS_INDEX, outputs.RANK_SHOWS, outputs.SUIT_SHOWS]]
            )
            yield (
                misread.mean()
                + (denied * torch.tensor([1, 0.4, 0.4])).sum(1).mean()
                + _misplacement(named, poses[:count], labels)
                + _yes_or_no(named[:, outputs.NAMER_RIGHT], right).mean() * 0.3
            )

    def _mirror_images(self, pool: list[Example]) -> Image:
        batch = [pool[n] for n in self._rng.choice(len(pool), MIRROR_IMAGES_A_STEP)]
        return examples.cropped(batch, examples.jittered(batch, self._rng, 1.3), MIRROR_WINDOW)[:, :, ::-1]

    def _follow(self, batch: list[Example], picked: Iterable[int], poses: Floats, answers: Floats) -> Floats:
        """Move the negatives that tempted the namer, and return how much each did."""
        chances = outputs.sigmoid(answers[:, outputs.IS_INDEX])
        moved = corrected(poses, answers[:, outputs.CORRECTION].clip(-3, 3) * outputs.CORRECTION_UNIT)
        for example, pose, chance in zip(batch, outputs.card_poses(moved, answers), chances, strict=True):
            if example.label:
                self._corners += [replace(example, pose=tuple(pose))] * (example.label.rank_shown > HIDDEN[0])
            # A covered index still lies at a card's corner, and is left out.
            elif not example.shown.has_index_at(example.pose):
                self._decoys.append((replace(example, pose=tuple(pose)), 0.004 + chance))
        tempted = chances[POSITIVES_A_STEP:]
        for number, pose, chance in zip(picked, moved[POSITIVES_A_STEP:], tempted, strict=True):
            if chance > 0.03:
                self._negatives[number] = examples.followed(self._negatives[number], pose)
        return np.sqrt(tempted)

    def _centrer_losses(self, steps: int) -> Iterator[Tensor]:
        # It is the namer's second opinion, so it studies what fooled the namer.
        interest, count = np.array([chance for _, chance in self._decoys]) ** 0.7, POSITIVES_A_STEP
        for _ in range(steps):
            batch = [self._corners[n] for n in self._rng.choice(len(self._corners), count)]
            batch += [self._decoys[n][0] for n in self._pick(interest, NEGATIVES_A_STEP)]
            changes = self._rng.standard_normal((len(batch), 6)) * (0.01, 0.01, 0.03, 0.07, 0.015, 0.015)
            poses = corrected(np.array([example.pose for example in batch]), changes)
            labels = [example.label for example in batch if example.label]
            crops, right = examples.cropped(batch, poses, CARD_WINDOW), examples.classes(labels)[:, 2]
            ways = np.array([label.centre for label in labels]) - places(poses[:count])
            ways = to_glyph(poses[:count], ways) / outputs.CENTRE_UNIT
            centres = np.column_stack([np.where(right, -ways.real, ways.real), ways.imag])
            # Right corners are rare, and at this size a mirrored left one passes for one.
            flipped = self._rng.random(len(batch)) < 0.2
            crops[flipped], right = crops[flipped, :, ::-1], right ^ flipped[:count]
            answers = self._learners["centrer"].answer(tensor(normalised(crops)))
            placed, rejected = answers[:count], answers[count:]
            errors = (placed[:, outputs.CENTRE] - tensor(centres)).norm(dim=1)
            log_errors = placed[:, outputs.LOG_ERROR]
            yield (
                errors.mean()
                + (errors.detach() * (-log_errors).exp() + log_errors).mean() * 0.3
                + _yes_or_no(placed[:, outputs.CENTRER_RIGHT], torch.from_numpy(right)).mean()
                + functional.softplus(-placed[:, outputs.IS_CORNER]).mean()
                + functional.softplus(rejected[:, outputs.IS_CORNER]).mean()
            )


def _misreading(named: Tensor, labels: list[Label], rank: Tensor, suit: Tensor) -> Tensor:
    """For each index: how wrong the namer is about what shows of it, and about its face."""
    shown = torch.tensor([(label.rank_shown, label.suit_shown) for label in labels])
    whole, hidden = shown >= torch.tensor(WHOLE), shown <= torch.tensor(HIDDEN)
    parts = _yes_or_no(named[:, [outputs.RANK_SHOWS, outputs.SUIT_SHOWS]], whole) * (whole | hidden)
    is_index = _yes_or_no(named[:, outputs.IS_INDEX], whole.all(1)) * (whole.all(1) | hidden.any(1))
    faces = torch.stack(
        [
            functional.cross_entropy(named[:, columns], truth, label_smoothing=0.002, reduction="none")
            for columns, truth in ((outputs.RANK, rank), (outputs.SUIT, suit))
        ],
        1,
    )
    # A hidden part can only be guessed at, from its colour or from what is left of it.
    return is_index + 0.4 * parts.sum(1) + (faces * torch.where(hidden, 0.12, 1)).sum(1)


def _misplacement(named: Tensor, poses: Floats, labels: list[Label]) -> Tensor:
    """How far off the namer is about the index's pose, its suit's place and its card's size."""
    truths = np.array([label.pose for label in labels])
    suits, centres = (
        to_glyph(truths, np.array(points) - places(truths))
        for points in zip(*((label.suit_at, label.centre) for label in labels), strict=True)
    )
    wanted = (
        (outputs.CORRECTION, examples.corrections(poses, truths) / outputs.CORRECTION_UNIT, 0.7),
        (outputs.SUIT_AT, np.column_stack([suits.real, suits.imag]), 0.5),
        (outputs.LOG_REACH, np.log(np.abs(centres) / outputs.USUAL_REACH), 0.4),
    )
    return sum(
        functional.smooth_l1_loss(named[:, columns], tensor(values), beta=0.2) * weight
        for columns, values, weight in wanted
    )
