"""Starts a network from weights that an earlier run wrote, so that a short run can improve on a long one."""

from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from table_controller.vision.reader.crops import Floats
from training.sources import SourceError

# About where training leaves an inner layer's weights, so that a step changes them by the usual share.
USUAL_WEIGHT = 0.1


def start_from(path: Path, network: nn.Sequential, samples: list[Floats]) -> None:
    """Outputs that the earlier network lacked keep their random start."""
    layers = [part for part in network.modules() if isinstance(part, nn.Conv2d | nn.Linear)]
    norms = [part for part in network.modules() if isinstance(part, nn.BatchNorm1d | nn.BatchNorm2d)]
    *inner, (last_weight, last_bias) = _layers(path)
    if [weight.shape for weight, _ in inner] != [layer.weight.shape for layer in layers[:-1]]:
        raise SourceError(f"{path} has other layers than today's network. Train from nothing instead.")
    hooks = []
    with torch.no_grad():
        for layer, norm, (weight, bias) in zip(layers[:-1], norms, inner, strict=True):
            gain = weight.flatten(1).square().mean(1).sqrt().clamp(min=1e-6) / USUAL_WEIGHT
            layer.weight.copy_(weight / gain.view(-1, *[1] * (weight.ndim - 1)))
            hooks.append(norm.register_forward_pre_hook(_Unfolder(gain, bias)))
        layers[-1].weight[: len(last_weight)], layers[-1].bias[: len(last_bias)] = last_weight, last_bias
        network.eval()(torch.from_numpy(np.concatenate(samples).astype(np.float32)))
    for hook in hooks:
        hook.remove()
    network.train()


class _Unfolder:
    """Export folds each normalisation into the layer before it. This sets one to do what was folded."""

    def __init__(self, gain: Tensor, bias: Tensor) -> None:
        self._gain, self._bias = gain, bias

    def __call__(self, norm: nn.BatchNorm2d, given: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(given[0].transpose(0, 1).flatten(1), dim=1)
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_(self._gain * (variance + norm.eps).sqrt())
        norm.bias.copy_(self._gain * mean + self._bias)


def _layers(path: Path) -> list[tuple[Tensor, Tensor]]:
    """Each layer's weights and bias, in 32 bits again."""
    graph = onnx.load(path).graph
    values = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in values:
            levels, scale, zero = (values[name].astype(np.float32) for name in node.input)
            values[node.output[0]] = ((levels.T - zero) * scale).T
    return [
        (torch.tensor(values[node.input[1]]), torch.tensor(values[node.input[2]]))
        for node in graph.node
        if node.op_type in ("Conv", "Gemm")
    ]
