"""The layout detector: a small feature pyramid that finds each line of text and says what kind it is."""

from torch import Tensor, nn
from torch.nn import functional

from formnlu_core.models.layers import Residual, convolution
from formnlu_core.models.shapes import CELL_HEIGHT, CELL_WIDTH, CHANNELS


def _block(width: int, gap: int = 1) -> nn.Module:
    return Residual(convolution(width, width, padding=gap, dilation=gap))


class Detector(nn.Module):
    """Takes (pages, 1, height, width) ink from 0 to 1, and gives (pages, rows, columns, channels)."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                convolution(1, 32, (6, 8), stride=4, padding=(1, 2)),
                nn.Sequential(convolution(32, 48, stride=2), _block(48)),
                nn.Sequential(convolution(48, 64, stride=2), _block(64), _block(64, 2)),
                nn.Sequential(convolution(64, 96, stride=2), _block(96), _block(96, 2), _block(96, 4)),
            ]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for wide, narrow in ((96, 64), (64, 48), (48, 32)))
        self.up = nn.ModuleList([_block(64), _block(48), _block(32)])
        self.head = nn.Conv2d(32, CHANNELS * CELL_WIDTH // CELL_HEIGHT, 1)

    def forward(self, ink: Tensor) -> Tensor:
        levels = [ink]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        for narrow, stage in zip(self.narrow, self.up, strict=True):
            features = stage(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        # Each position speaks for two cells, one above the other, so that lines of small print stay apart.
        cells: Tensor = self.head(features).permute(0, 2, 3, 1).unflatten(3, (-1, CHANNELS))
        return cells.transpose(2, 3).flatten(1, 2)
