"""One round of training: draw fresh scenes, then teach each network from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import (
    CARD_WINDOW,
    INDEX_WINDOW,
    Floats,
    corrected,
    normalised,
    to_glyph,
)
from training import examples
from training.examples import Example, Shown
from training.learner import Learner
from training.scenes import draw_scene
from training.sources import Artwork

SCENES_A_STEP = 2
POSITIVES_A_STEP, NEGATIVES_A_STEP = 76, 52
CARDLESS_EVERY = 8


@dataclass(frozen=True)
class Plan:
    seed: int
    rounds: int
    scenes: int


def _tensor(values: Floats) -> Tensor:
    return torch.from_numpy(values.astype(np.float32, copy=False))


def _yes_or_no(logits: Tensor, truths: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truths.float(), reduction="none")


class Round:
    """Everything random in a round comes from the seed and its number, so a resumed run repeats it."""

    def __init__(self, plan: Plan, number: int, artwork: Artwork, learners: dict[str, Learner]) -> None:
        self._plan, self._number, self._learners = plan, number, learners
        self._rng = np.random.default_rng([plan.seed, number])
        self._scenes = [
            draw_scene(f"{plan.seed} {number} {n}", artwork, cards=n % CARDLESS_EVERY > 0)
            for n in range(plan.scenes)
        ]
        self._positives: list[Example] = []
        self._misposed: list[Example] = []
        self._negatives: list[Example] = []
        self._interest: Floats = np.empty(0)

    def teach(self) -> dict[str, float]:
        """Each network's mean loss."""
        lessons: dict[str, tuple[Callable[[int], Iterator[Tensor]], int]] = {
            "finder": (self._finder_losses, self._plan.scenes // SCENES_A_STEP),
            "namer": (self._namer_losses, self._plan.scenes // 3),
            "centrer": (self._centrer_losses, self._plan.scenes // 6),
        }
        means = {}
        for name, (losses, steps) in lessons.items():
            means[name] = 0.0
            for step, loss in enumerate(losses(steps)):
                self._learners[name].step(loss, (self._number + step / steps) / self._plan.rounds)
                means[name] += loss.item() / steps
        return means

    def _finder_losses(self, steps: int) -> Iterator[Tensor]:
        for step in range(steps):
            batch = [(Shown(scene), 0) for scene in self._scenes[step::steps]]
            for shown, _ in batch:
                self._positives += [Example(shown, label.pose, label) for label in shown.readable]
                self._negatives += examples.near_misses(shown, self._rng)
            if step % 2:
                four = [self._scenes[n] for n in self._rng.choice(len(self._scenes), 4)]
                batch.append((Shown(examples.mosaic(four)), 1))
            pictures = _tensor(np.stack([shown.level(level) for shown, level in batch]))
            targets = _tensor(
                np.stack([examples.finder_targets(shown.scene, 2**level) for shown, level in batch])
            )
            cells = self._learners["finder"].network(pictures.sub_(outputs.MID_GREY).permute(0, 3, 1, 2))
            for (shown, _), own in zip(batch, cells.detach().numpy(), strict=True):
                for find in examples.wrong_finds(shown, own):
                    (self._misposed if find.label else self._negatives).append(find)
            logits, scores = cells[:, outputs.SCORE], targets[:, outputs.SCORE]
            wanted = scores == 1
            focus = (logits.sigmoid() - wanted.float()).abs() * (scores != examples.IGNORED)
            misplaced = functional.smooth_l1_loss(cells[:, 1:], targets[:, 1:], reduction="none", beta=0.1)
            weights = torch.tensor([0.7, 0.7, 1, 1, 2])[:, None, None] * wanted[:, None]
            yield ((_yes_or_no(logits, wanted) * focus).sum() + (misplaced * weights).sum()) / (
                wanted.sum() / 2 + 25
            )

    def _batches(self, pool: list[Example], steps: int) -> Iterator[list[Example]]:
        order = np.resize(self._rng.permutation(len(pool)), (steps, POSITIVES_A_STEP))
        return ([pool[n] for n in row] for row in order)

    def _namer_losses(self, steps: int) -> Iterator[Tensor]:
        # A negative that the namer rejects with ease is seldom shown again, and one that fools it often.
        interest = self._interest = np.full(len(self._negatives), 0.25)
        for positives in self._batches(self._positives + self._misposed[: len(self._positives) // 6], steps):
            picked = self._rng.choice(len(interest), NEGATIVES_A_STEP, p=interest / interest.sum())
            batch = positives + [self._negatives[n] for n in picked]
            poses = examples.jittered(batch, self._rng, 1)
            crops = normalised(examples.cropped(batch, poses, INDEX_WINDOW))
            named, rejected = (
                self._learners["namer"].network(_tensor(crops)).split([len(positives), len(picked)])
            )
            interest[picked] = 0.03 + self._follow(picked, poses[len(positives) :], rejected.detach().numpy())
            labels = [example.label for example in positives if example.label]
            rank, suit, right = torch.from_numpy(examples.classes(labels)).T
            legible = torch.tensor([label.legible for label in labels])
            moves = examples.corrections(poses[: len(labels)], np.array([label.pose for label in labels]))
            moved = named[:, outputs.CORRECTION]
            yield (
                (functional.softplus(-named[:, outputs.IS_INDEX]) * legible).mean()
                + functional.softplus(rejected[:, outputs.IS_INDEX]).mean()
                + functional.cross_entropy(named[:, outputs.RANK], rank, label_smoothing=0.002)
                + functional.cross_entropy(named[:, outputs.SUIT], suit, label_smoothing=0.002)
                + functional.smooth_l1_loss(moved, _tensor(moves / outputs.CORRECTION_UNIT), beta=0.2) * 0.6
                + _yes_or_no(named[:, outputs.NAMER_RIGHT], right).mean() * 0.3
            )

    def _follow(self, picked: Iterable[int], poses: Floats, answers: Floats) -> Floats:
        """Move the negatives that tempted the namer, and return how much each did."""
        tempted = outputs.sigmoid(answers[:, outputs.IS_INDEX])
        moved = corrected(poses, answers[:, outputs.CORRECTION].clip(-3, 3) * outputs.CORRECTION_UNIT)
        for number, pose, chance in zip(picked, moved, tempted, strict=True):
            if chance > 0.03:
                self._negatives[number] = examples.followed(self._negatives[number], pose)
        return np.sqrt(tempted)

    def _centrer_losses(self, steps: int) -> Iterator[Tensor]:
        # It is the namer's second opinion, so it studies what fooled the namer. A covered index still
        # lies at a card's corner, and is left out.
        interest = np.square(self._interest) * [
            not each.shown.has_index_at(each.pose) for each in self._negatives
        ]
        for positives in self._batches(self._positives, steps):
            picked = self._rng.choice(len(interest), NEGATIVES_A_STEP, p=interest / interest.sum())
            batch, count = positives + [self._negatives[n] for n in picked], len(positives)
            poses = examples.jittered(batch, self._rng, 0.5)
            labels = [example.label for example in positives if example.label]
            crops, right = examples.cropped(batch, poses, CARD_WINDOW), examples.classes(labels)[:, 2]
            centres = to_glyph(poses[:count], np.array([label.centre for label in labels]))
            centres[right == 1, 0] *= -1
            # Right corners are rare, and at this size a mirrored left one passes for one.
            mirrored = self._rng.random(len(batch)) < 0.25
            crops[mirrored], right = crops[mirrored, :, ::-1], right ^ mirrored[:count]
            answers = self._learners["centrer"].network(_tensor(normalised(crops)))
            places, rejected = answers[:count], answers[count:]
            errors = (places[:, outputs.CENTRE] - _tensor(centres)).norm(dim=1)
            log_errors = places[:, outputs.LOG_ERROR]
            yield (
                errors.mean()
                + (errors.detach() * (-log_errors).exp() + log_errors).mean() * 0.3
                + _yes_or_no(places[:, outputs.CENTRER_RIGHT], torch.from_numpy(right)).mean()
                + functional.softplus(-places[:, outputs.IS_CORNER]).mean()
                + functional.softplus(rejected[:, outputs.IS_CORNER]).mean()
            )
