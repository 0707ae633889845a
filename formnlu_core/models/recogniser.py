"""The line recogniser: convolutions alone, read out with CTC."""

from torch import Tensor, nn

from formnlu_core.models.alphabet import ALPHABET
from formnlu_core.models.layers import Residual, convolution


class Recogniser(nn.Module):
    """Takes (lines, 1, 32, width) ink from 0 to 1, and scores each character at every fourth pixel."""

    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            convolution(1, 32, 4, stride=2, padding=1),
            convolution(32, 64, stride=(2, 1)),
            convolution(64, 96, stride=2),
            Residual(convolution(96, 96)),
            Residual(convolution(96, 96)),
            convolution(96, width, (4, 1), padding=0),
            *(Residual(convolution(width, width, (1, 3), padding=(0, gap), dilation=gap)) for gap in (1, 2, 4, 8, 1)),
            nn.Conv2d(width, len(ALPHABET), 1),
        )

    def forward(self, ink: Tensor) -> Tensor:
        scores: Tensor = self.layers(ink)
        return scores.squeeze(2).transpose(1, 2)
