"""How far each recogniser is believed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

ByPass = NDArray[np.float64]  # a probability by the first output, and perhaps one by the close pass


@dataclass(frozen=True, slots=True)
class Trust:
    """Probabilities from several sources are raised to these powers, and multiplied."""

    beam: int
    softness: float  # of each step's probabilities, since a recogniser is surer than it should be
    first_power: float
    close_power: float
    words_power: float
    floor: float  # the probability of a reading that no pass proposed

    def together(self, probabilities: ByPass) -> float:
        return float(
            probabilities[0] ** self.first_power * probabilities[1] ** self.close_power
            if probabilities[1:].size
            else probabilities[0]
        )


IN_PRINT = Trust(beam=8, softness=1.0, first_power=0.5, close_power=0.7, words_power=0.4, floor=1e-4)
IN_HANDWRITING = Trust(beam=16, softness=0.8, first_power=0.4, close_power=0.7, words_power=0.5, floor=3e-4)
