"""Writes the networks as 8-bit ONNX models, which run about half as fast again as 32-bit ones."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from torch import nn

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import (
    BACK_WINDOW,
    CARD_WINDOW,
    INDEX_WINDOW,
    Floats,
    Pyramid,
    Window,
    normalised,
)
from training.backs import draw_backs
from training.scenes import Scene, draw_scene
from training.sources import Artwork

CALIBRATION_SCENES = 48


class _Samples(CalibrationDataReader):
    def __init__(self, batches: list[Floats]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, Floats] | None:
        batch = next(self._batches, None)
        return None if batch is None else {"pictures": np.ascontiguousarray(batch, np.float32)}


def _crops(scenes: list[Scene], window: Window, growth: float = 1) -> list[Floats]:
    posed = [(each.picture, [label.pose for label in each.labels if label.legible]) for each in scenes]
    return [
        normalised(Pyramid(picture).crops(np.array(poses) * (1, 1, 1, growth, 1, 1), window))
        for picture, poses in posed
        if len(poses) > 1
    ]


def _pictures(scenes: list[Scene]) -> list[Floats]:
    return [each.picture[None].transpose(0, 3, 1, 2) - float(outputs.MID_GREY) for each in scenes]


def face_samples(artwork: Artwork) -> dict[str, list[Floats]]:
    """Each network's usual inputs, which set the range of its 8 bits."""
    scenes = [draw_scene(f"calibration {number}", artwork) for number in range(CALIBRATION_SCENES)]
    return {
        "finder": _pictures(scenes),
        "namer": _crops(scenes, INDEX_WINDOW),
        "centrer": _crops(scenes, CARD_WINDOW, outputs.USUAL_REACH),
    }


def back_samples(artwork: Artwork) -> dict[str, list[Floats]]:
    scenes = [draw_backs(f"calibration {number}", artwork) for number in range(CALIBRATION_SCENES)]
    return {"back_finder": _pictures(scenes), "back_checker": _crops(scenes, BACK_WINDOW)}


def export(network: nn.Module, samples: list[Floats], path: Path, is_finder: bool) -> None:
    # The exporter and the quantiser give much advice, none of it about these networks.
    logging.disable(logging.WARNING)
    _quantise(_traced(network, samples[0], is_finder), samples, path)
    if is_finder:
        onnx.save(_taking_bytes(onnx.load(path)), path)


def _traced(network: nn.Module, sample: Floats, any_size: bool) -> onnx.ModelProto:
    free_axes = {2: "height", 3: "width"} if any_size else {0: "count"}
    with warnings.catch_warnings(action="ignore"):
        model = torch.onnx.export(
            network.eval(),
            (torch.zeros(sample.shape),),
            input_names=["pictures"],
            dynamic_shapes=(free_axes,),
            verbose=False,
        ).model_proto
    # The exporter notes the source paths of the machine that trained.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    return model


def _quantise(model: onnx.ModelProto, samples: list[Floats], path: Path) -> None:
    # The last layer mixes scores with fine offsets, which one 8-bit scale cannot serve. Weights get
    # 7 bits (`reduce_range`), because 8 can overflow on processors without VNNI.
    quantize_static(
        model,
        path,
        _Samples(samples),
        per_channel=True,
        reduce_range=True,
        activation_type=QuantType.QUInt8,
        nodes_to_exclude=[model.graph.node[-1].name],
    )


def _taking_bytes(model: onnx.ModelProto) -> onnx.ModelProto:
    """Let the finder take a picture as it is: its input, once quantised, is those same bytes."""
    graph = model.graph
    [first] = [node for node in graph.node if "pictures" in node.input]
    constants = {each.name: each for each in graph.initializer}
    if [onnx.numpy_helper.to_array(constants[name]) for name in first.input[1:]] != [1, outputs.MID_GREY]:
        raise ValueError("The calibration scenes must hold both black and white.")
    first.CopyFrom(onnx.helper.make_node("Transpose", ["pictures"], first.output, perm=[0, 3, 1, 2]))
    shape = [1, "height", "width", 3]
    graph.input[0].CopyFrom(onnx.helper.make_tensor_value_info("pictures", onnx.TensorProto.UINT8, shape))
    return model
