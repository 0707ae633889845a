"""Runs the pointer, and shares the entities out among the keys."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from formnlu_core.domain.forms import DATE_KEYS, FIGURE_KEYS, HEADER_KEYS, KEYS, Form, Key
from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.records import Regime
from formnlu_core.domain.stages import Stage
from formnlu_core.models.inference import Model
from formnlu_core.models.plugins import PAPER_POINTER, plugin
from formnlu_core.models.probabilities import softmax
from formnlu_core.normalise.text import is_blank, is_reference
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.kie.anchors import anchor
from formnlu_core.reading.kie.features import inputs_of
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.scheduling import ask, backend, enter

Pictures = Callable[[int], Raster]  # a file's upright pages, by number

_NUMERIC_KEYS = (*DATE_KEYS, *FIGURE_KEYS)
_NUMERIC = re.compile(r"\d|nil", re.I)
_WRONG_TYPE = 0.05  # what is left of the probability of an entity that cannot be such a value


@dataclass(frozen=True, slots=True)
class Pointing:
    entities: Entities
    form: Form
    picks: Floats  # for each key, the probability of "none" and then of each entity
    roles: Floats  # for each entity, the probability of "none" and then of being part of each key's value
    classes: Floats  # for each entity, the probability of each layout class

    def probability(self, key: Key, entities: Sequence[int]) -> float:
        """That the key's value starts in one of these or, given none, that it has no value."""
        picks = self.picks[KEYS.index(key)]
        probability = float(sum(picks[entity + 1] for entity in entities) if len(entities) else picks[0])
        # A later voting row can have what the first lacks, but a header's value has only one place.
        return (
            probability
            if entities or key not in HEADER_KEYS
            else min(probability, 1 - float(self.role(key).max()) ** 2)
        )

    def role(self, key: Key) -> Floats:
        return self.roles[:, 1 + KEYS.index(key)]

    def assign(self) -> dict[Key, int]:
        """The surest picks first, and no entity twice."""
        keys, chosen, settled = self.form.keys, dict[Key, int](), set[Key]()
        probabilities = self.picks[[KEYS.index(key) for key in keys]]
        rows, columns = (probabilities > 0.01).nonzero()
        rivals = zip(rows.tolist(), columns.tolist(), strict=True)

        def merit(rival: tuple[int, int]) -> float:
            text = self.entities.texts[rival[1] - 1] if rival[1] else None
            fits = (
                not text
                or keys[rival[0]] not in _NUMERIC_KEYS
                or _NUMERIC.search(text)
                or is_blank(text)
                or is_reference(text)
            )
            return float(probabilities[rival]) * (1 if fits else _WRONG_TYPE)

        for row, column in sorted(rivals, key=merit, reverse=True):
            if keys[row] not in settled and column - 1 not in chosen.values():
                settled.add(keys[row])
                if column:
                    chosen[keys[row]] = column - 1
        return chosen


def pointing_of(entities: Entities, form: Form, picks: Floats, roles: Floats, classes: Floats) -> Pointing:
    """From the network's padded scores for one page."""
    count = len(entities)
    pointing = Pointing(entities, form, *map(softmax, (picks[:, : count + 1], roles[:count], classes[:count])))
    if form.regime is not Regime.ORIGINAL:
        anchor(pointing.picks, pointing.roles, entities, form)
    return pointing


def point(forms: Sequence[tuple[Entities, Form]], pictures: Sequence[Pictures] = ()) -> list[Pointing]:
    """Only a pointer of the paper's looks at pictures, and it needs them for each form."""
    enter(Stage.EXTRACT)
    if pointer := plugin(PAPER_POINTER, backend().device):
        return list(pointer.point(forms, pictures))
    outputs = ask(Model.POINTER, [tuple(inputs_of(entities, form)) for entities, form in forms])
    return [pointing_of(*form, *logits) for form, logits in zip(forms, outputs, strict=True)]
