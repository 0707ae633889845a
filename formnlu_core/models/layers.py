"""Pieces that the torch networks share."""

from torch import Tensor, nn

Pair = int | tuple[int, int]


def convolution(
    inputs: int, outputs: int, kernel: Pair = 3, *, stride: Pair = 1, padding: Pair = 1, dilation: Pair = 1
) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.branch = nn.Sequential(*layers)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.branch(features)
        return features + change
