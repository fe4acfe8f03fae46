"""The two networks: one finds stacks, and one counts a stack's chips."""

import torch
from torch import Tensor, nn

from table_controller.vision.chips import crops

Pair = tuple[int, int]


def _layer(before: int, after: int, kernel: Pair, stride: Pair, padding: Pair) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after, momentum=0.03), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int, kernel: Pair = (3, 3), dilation: Pair = (1, 1)) -> None:
        super().__init__()
        padding = kernel[0] // 2 * dilation[0], kernel[1] // 2 * dilation[1]
        self.convolution = nn.Conv2d(channels, channels, kernel, 1, padding, dilation, bias=False)
        self.norm = nn.BatchNorm2d(channels, momentum=0.03)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.norm(self.convolution(features)))


class _Overview(nn.Module):
    """Tells each row about the whole stack, since all its chips have one thickness."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(2 * channels, channels, 1)

    def forward(self, rows: Tensor) -> Tensor:
        return torch.relu(rows + self.mix(torch.cat([rows.mean(3, True), rows.amax(3, True) / 3], 1)))


class _Rows(nn.Module):
    """Gives answers for two of the crop's rows from each row of features."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, 2 * crops.ROW_OUTPUTS, 1)
        self.convolution.weight.data *= 0.2
        self.convolution.bias.data.view(2, -1)[:, [crops.TICK, crops.LAYER]] = -1.5

    def forward(self, features: Tensor) -> Tensor:
        answers = self.convolution(features).permute(0, 2, 3, 1)
        return answers.reshape(answers.shape[0], -1, crops.ROW_OUTPUTS)


def finder(channels: int = 48) -> nn.Sequential:
    last = nn.Conv2d(channels, crops.CELL_OUTPUTS, 1)
    last.weight.data *= 0.2
    last.bias.data[crops.FIT] = -2
    first = _layer(3, 32, (6, 6), (4, 4), (1, 1)), _layer(32, channels, (4, 4), (2, 2), (1, 1))
    return nn.Sequential(
        *first, *(_Residual(channels, (3, 3), (reach, 1)) for reach in (1, 1, 2, 3, 2, 1, 1)), last
    )


def counter(channels: int = 96) -> nn.Sequential:
    """It narrows the crop to one column, and then looks up and down that. The crop lies on its side."""
    return nn.Sequential(
        _layer(3, 32, (6, 4), (4, 2), (1, 1)),
        _Residual(32),
        _layer(32, 64, (4, 3), (2, 1), (1, 1)),
        _Residual(64),
        _layer(64, channels, (crops.COLUMNS // 8, 1), (1, 1), (0, 0)),
        *(_Residual(channels, (1, 3), (1, reach)) for reach in (1, 2, 4, 8)),
        _Overview(channels),
        *(_Residual(channels, (1, 3), (1, reach)) for reach in (3, 2, 1)),
        _Rows(channels),
    )
