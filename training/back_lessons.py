"""One round of training for the two networks that find face-down cards."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import BACK_WINDOW, normalised
from training import examples
from training.backs import draw_backs
from training.examples import Example, Shown
from training.lessons import NEGATIVES_A_STEP, POSITIVES_A_STEP, Lesson, Plan, Round, tensor
from training.scenes import Scene
from training.sources import Artwork

BACKLESS_EVERY = 4


class BackRound(Round):
    @staticmethod
    def draw(plan: Plan, number: int, artwork: Artwork) -> list[Scene]:
        return [
            draw_backs(f"{plan.seed} {number} {n}", artwork, cards=n % BACKLESS_EVERY > 0)
            for n in range(plan.scenes)
        ]

    def _lessons(self) -> dict[str, Lesson]:
        return {
            "back_finder": (lambda steps: self._finder_losses("back_finder", steps), self._plan.scenes // 3),
            "back_checker": (self._checker_losses, self._plan.scenes // 4),
        }

    def _near_misses(self, shown: Shown) -> list[Example]:
        x, y = self._rng.uniform(0, shown.scene.picture.shape[0], 2)
        pose = np.array([x, y, np.pi / 2, self._rng.uniform(6, 24), 0, 0])
        return [Example(shown, tuple(pose), None)] * (shown.nearest(pose)[0] > examples.NO_INDEX_MISFIT)

    def _checker_losses(self, steps: int) -> Iterator[Tensor]:
        pool = self._positives + self._misposed[: len(self._positives) // 3]
        interest, count = np.full(len(self._negatives), 0.25), POSITIVES_A_STEP
        for _ in range(steps):
            picked = self._pick(interest, NEGATIVES_A_STEP)
            batch = [pool[n] for n in self._rng.choice(len(pool), count)]
            batch += [self._negatives[n] for n in picked]
            poses = outputs.squared_up(examples.jittered(batch, self._rng, 1.2))
            crops = examples.cropped(batch, poses, BACK_WINDOW)
            answers = self._learners["back_checker"].answer(tensor(normalised(crops)))
            found, rejected = answers[:count], answers[count:, outputs.IS_BACK]
            interest[picked] = 0.03 + np.sqrt(outputs.sigmoid(rejected.detach().numpy()))
            labels = [example.label for example in batch if example.label]
            moves = examples.corrections(poses[:count], np.array([label.pose for label in labels]))
            lengths = np.array([label.lengthwise for label in labels])
            wanted = np.column_stack([moves[:, [0, 1, 3]], lengths.real, lengths.imag]) / outputs.BACK_UNIT
            legible = torch.tensor([label.legible for label in labels])
            yield (
                (functional.softplus(-found[:, outputs.IS_BACK]) * legible).mean()
                + functional.softplus(rejected).mean()
                + functional.smooth_l1_loss(found[:, outputs.BACK_SHAPE], tensor(wanted), beta=0.2)
            )
