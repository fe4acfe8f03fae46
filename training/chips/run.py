"""Runs the rounds, with a checkpoint after each, and writes the weights."""

import ctypes
import logging
import platform
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from table_controller.vision.chips import crops
from training.chips import lessons, networks
from training.chips.scenes import Scene, Studio
from training.learner import Learner

FINDER_BATCH, COUNTER_BATCH = 16, 32
# Drawing costs more than learning, so each stack is cut out several times, and differently each time.
FINDER_USES, COUNTER_USES = 3, 3
# Crops are batched by height. From this share of the run on, their batches' statistics are frozen.
FROZEN_FROM = 0.27
GUIDED_ROUNDS = 24


def _tensor(arrays: object) -> Tensor:
    return torch.from_numpy(np.asarray(arrays, np.float32))


def _finder_loss(learner: Learner, batch: list[lessons.Cells]) -> tuple[Tensor, float]:
    answers = learner.answer(_tensor(crops.for_finder(np.array([each.picture for each in batch]))))
    answers = answers.permute(0, 2, 3, 1)
    given, wanted = functional.softplus(answers[..., crops.REACH]), _tensor([each.reaches for each in batch])

    def area(reaches: Tensor) -> Tensor:
        return (reaches[..., 0] + reaches[..., 2]) * (reaches[..., 1] + reaches[..., 3])

    shared = area(torch.minimum(given, wanted))
    overlap = shared / (area(given) + area(wanted) - shared)
    weights = _tensor([each.box_weights for each in batch])
    widths = (answers[..., crops.WIDTH] - _tensor([each.widths for each in batch])).abs()
    boxes = (weights * (1 - overlap + 0.25 * (given - wanted).abs().sum(-1) + widths)).mean()
    fit = overlap.detach() * _tensor([each.is_found for each in batch])
    scores = functional.binary_cross_entropy_with_logits(answers[..., crops.FIT], fit, 1 + weights)
    return 5 * (boxes + scores), float((overlap.detach() * weights).sum() / (weights.sum() + 1e-6))


def _counter_loss(learner: Learner, batch: list[lessons.Rows], guidance: float) -> tuple[Tensor, float]:
    # Few different heights let the library reuse its plans.
    height = -(-max(len(each.crop) for each in batch) // 16) * 16
    pictures = _tensor(crops.batched([each.crop for each in batch], height))
    answers = learner.answer(pictures.contiguous(memory_format=torch.channels_last))
    layers, arcs = np.zeros((len(batch), height)), np.zeros((len(batch), height, 4))
    for number, each in enumerate(batch):
        layers[number, : len(each.crop)], arcs[number, : len(each.crop)] = each.layers, each.arcs
    counts = torch.tensor([each.count for each in batch])
    is_counted, ticks = (counts > 0).float(), answers[..., crops.TICK].T
    surprise = functional.ctc_loss(
        functional.logsigmoid(torch.stack([-ticks, ticks], -1)),
        torch.ones(int(counts.sum()), dtype=torch.long),
        torch.full_like(counts, height),
        counts,
        reduction="none",
        zero_infinity=True,
    )
    wanted = _tensor(layers)
    places = functional.binary_cross_entropy_with_logits(answers[..., crops.LAYER], wanted, reduction="none")
    # The count alone teaches slowly at first, so the ticks are shown where the chips are.
    guide = functional.binary_cross_entropy_with_logits(ticks.T, (wanted > 0.5).float(), reduction="none")
    places = places + guide * (2 * wanted - 1) ** 2 * guidance
    shapes = functional.smooth_l1_loss(answers[..., crops.ARC], _tensor(arcs), reduction="none", beta=0.2)
    shape = (shapes.sum(-1) * wanted).sum(1) / (wanted.sum(1) + 1)
    verdicts = functional.binary_cross_entropy_with_logits(
        answers[..., crops.VERDICTS].mean(1), _tensor([each.verdicts for each in batch])
    )
    pitch = (answers[..., crops.PITCH].mean(1) - _tensor([each.pitch for each in batch])).abs()
    loss = (is_counted * (surprise + 0.2 * places.sum(1) + 0.4 * shape + 2 * pitch)).mean() + 4 * verdicts
    return loss, float((is_counted * (surprise < 0.69)).sum() / (is_counted.sum() + 1e-6))


def _counter_batches(rng: Random, scenes: list[Scene]) -> Iterator[list[lessons.Rows]]:
    examples = [
        lessons.rows(rng, scene, label)
        for scene in scenes
        for label in scene.labels
        if label.shown >= lessons.LEAST_SHOWN or rng.random() < 0.6
    ]
    examples += [wrong for scene in scenes[len(scenes) // 3 :] if (wrong := lessons.wrong_rows(rng, scene))]
    examples.sort(key=lambda each: len(each.crop) + rng.uniform(0, 12))
    starts = list(range(len(examples) % COUNTER_BATCH // 2, len(examples) - COUNTER_BATCH + 1, COUNTER_BATCH))
    rng.shuffle(starts)
    return (examples[start : start + COUNTER_BATCH] for start in starts)


def _teach_round(
    rng: Random, learners: dict[str, Learner], scene_count: int, number: int, rounds: int
) -> str:
    progress = (number + 0.5) / rounds
    studio = Studio(rng, scene_count)
    scenes = [studio.any_scene(rng) for _ in range(scene_count)]
    overlaps, exact = [], []
    for _ in range(FINDER_USES):
        rng.shuffle(scenes)
        for start in range(0, len(scenes) - FINDER_BATCH + 1, FINDER_BATCH):
            batch = [lessons.cells(rng, scene) for scene in scenes[start : start + FINDER_BATCH]]
            loss, overlap = _finder_loss(learners["finder"], batch)
            learners["finder"].step(loss, progress)
            overlaps.append(overlap)
    learners["counter"].network.train(progress < FROZEN_FROM)
    for _ in range(COUNTER_USES):
        rng.shuffle(scenes)
        for rows in _counter_batches(rng, scenes):
            loss, share = _counter_loss(learners["counter"], rows, 2 * max(0, 1 - number / GUIDED_ROUNDS))
            learners["counter"].step(loss, progress)
            exact.append(share)
    return f"Boxes overlap by {np.mean(overlaps):.3f}, and {np.mean(exact):.1%} of counts are right."


def _export(network: nn.Module, shape: tuple[int, ...], free: dict[int, str], path: Path) -> None:
    # The exporter gives much advice, none of it about these networks.
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"):
        model = torch.onnx.export(
            network.eval(),
            (torch.zeros(shape),),
            input_names=["pictures"],
            dynamic_shapes=(free,),
            verbose=False,
        ).model_proto
    # The exporter notes the source paths of the machine that trained.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    onnx.save(model, path)


def _keep_freed_memory() -> None:
    """glibc hands large arrays back to the system at once, and fetching them again doubles the run's time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def train(folder: Path, seed: int, rounds: int, scene_count: int, stop_after: int) -> None:
    # One thread keeps the arithmetic in one order, so that a seed gives the same weights again.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    _keep_freed_memory()
    learners = {"finder": Learner(networks.finder()), "counter": Learner(networks.counter())}
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint, done = folder / "chips.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["done"]
        for name, learner in learners.items():
            learner.restore(saved[name])
    for number in range(done, min(rounds, stop_after)):
        report = _teach_round(Random(f"chips {seed} {number}"), learners, scene_count, number, rounds)
        states = {name: learner.state() for name, learner in learners.items()}
        torch.save({"done": number + 1, **states}, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        print(
            f"Round {number + 1} of {rounds}, {time.process_time() / 60:.1f} CPU minutes. {report}",
            flush=True,
        )
    _export(learners["finder"].average, (1, 3, 128, 128), {2: "height", 3: "width"}, folder / "finder.onnx")
    _export(
        learners["counter"].average,
        (2, 3, crops.COLUMNS, 96),
        {0: "count", 3: "rows"},
        folder / "counter.onnx",
    )
