"""Updates a network's weights, and keeps the running average of them that is shipped."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

PEAK_RATE = 3e-3
WARM_UP_STEPS = 60
MOMENTUM = 0.93
DECAY = 0.06
# The rate holds until this share of the training is left, and then falls to nothing.
COOLING_SHARE = 0.6
# Where the processor has 16-bit arithmetic, training takes two thirds of the time. Elsewhere it is emulated.
IS_HALVED = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The nearest matrix with singular values near 1, by the Newton-Schulz iteration."""
    matrix = (matrix / (matrix.norm() + 1e-7)).to(torch.bfloat16 if IS_HALVED else torch.float32)
    for _ in range(4):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * square + 2.0315 * square @ square) @ matrix
    return matrix.float()


class Learner:
    """Muon for the inner layers and Adam for the rest.

    PyTorch's own Muon takes no convolutions.
    """

    def __init__(self, network: nn.Sequential, pace: float = 1) -> None:
        self._peak_rate = pace * PEAK_RATE
        self.network = network.to(memory_format=torch.channels_last)
        self.average = deepcopy(self.network).eval()
        self._inner = [weights for weights in network.parameters() if weights.ndim > 1][1:-1]
        inner = {id(weights) for weights in self._inner}
        rest = [weights for weights in network.parameters() if id(weights) not in inner]
        self._adam = torch.optim.AdamW(rest, weight_decay=0, fused=True)
        self._momenta = [torch.zeros_like(weights) for weights in self._inner]
        self._steps = 0

    def answer(self, batch: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=IS_HALVED):
            features = self.network[:-1](batch)
        # The last layer gives fine offsets, which need all 32 bits.
        return self.network[-1](features.float())

    def step(self, loss: Tensor, progress: float) -> None:
        """`progress` runs from 0 to 1 over the whole training."""
        self.network.zero_grad()
        loss.backward()
        self._steps += 1
        rate = (
            self._peak_rate
            * min(1, self._steps / WARM_UP_STEPS)
            * min(1, 0.01 + (1 - progress) / COOLING_SHARE)
        )
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        with torch.no_grad():
            for weights, momentum in zip(self._inner, self._momenta, strict=True):
                momentum.lerp_(weights.grad, 1 - MOMENTUM)
                update = _orthogonalised(weights.grad.lerp(momentum, MOMENTUM).flatten(1))
                weights.mul_(1 - rate * DECAY)
                weights.sub_(update.view(weights.shape), alpha=rate * 0.2 * update.shape[1] ** 0.5)
            if self._steps % 4 == 0:
                self._update_average(max(0.025, 40 / (self._steps + 36)))

    def _update_average(self, share: float) -> None:
        for mean, now in zip(
            self.average.state_dict().values(), self.network.state_dict().values(), strict=True
        ):
            if mean.is_floating_point():
                mean.lerp_(now, share)

    def state(self) -> dict[str, Any]:
        parts = {"network": self.network, "average": self.average, "adam": self._adam}
        state = {name: part.state_dict() for name, part in parts.items()}
        return state | {"momenta": self._momenta, "steps": self._steps}

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self._adam.load_state_dict(state["adam"])
        self._momenta, self._steps = state["momenta"], state["steps"]
