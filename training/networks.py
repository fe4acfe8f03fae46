"""The networks: three that read faces, and two that find backs."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from table_controller.vision.reader import outputs


def _layer(before: int, after: int, kernel: int = 3, stride: int = 2) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.norm(self.convolution(features)))


def _head(before: int, hidden: int, after: int) -> list[nn.Module]:
    wide = nn.Linear(before, hidden, bias=False)
    return [nn.Flatten(), wide, nn.BatchNorm1d(hidden), nn.ReLU(inplace=True), nn.Linear(hidden, after)]


def finder(channels: int = 32, depth: int = 4) -> nn.Sequential:
    last = nn.Conv2d(channels, outputs.FINDER_OUTPUTS, 1)
    # Nearly every cell is empty; starting from that spares the first steps.
    last.bias.data[outputs.SCORE] = -4
    first = _layer(3, 16, 6, 4), _layer(16, channels, 4)
    return nn.Sequential(*first, *(_Residual(channels) for _ in range(depth)), last)


def namer() -> nn.Sequential:
    body = [_layer(3, 24, 4), _layer(24, 48), _Residual(48), _layer(48, 80), _Residual(80), _layer(80, 112)]
    return nn.Sequential(*body, *_head(112 * 3 * 3, 192, outputs.NAMER_OUTPUTS))


def centrer() -> nn.Sequential:
    body = [_layer(3, 16, 4), _layer(16, 24), _layer(24, 48), _Residual(48), _layer(48, 64)]
    return nn.Sequential(*body, *_head(64 * 3 * 4, 96, outputs.CENTRER_OUTPUTS))


def back_checker() -> nn.Sequential:
    body = [_layer(3, 16, 4), _layer(16, 32), _Residual(32), _layer(32, 48), _Residual(48)]
    return nn.Sequential(*body, *_head(48 * 4 * 4, 64, outputs.CHECKER_OUTPUTS))


Maker = Callable[[], nn.Sequential]
FACE_NETWORKS: dict[str, Maker] = {"finder": finder, "namer": namer, "centrer": centrer}
BACK_NETWORKS: dict[str, Maker] = {"back_finder": partial(finder, depth=2), "back_checker": back_checker}
