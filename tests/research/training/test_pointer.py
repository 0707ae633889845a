"""Fine-tuning starts from a pointer that knew fewer forms and features."""

import pytest

torch = pytest.importorskip("torch")

from formnlu_core.domain.forms import FORMS  # noqa: E402
from formnlu_core.models import torch_backend  # noqa: E402
from formnlu_core.models.backend import batch_of  # noqa: E402
from formnlu_core.models.pointer import DualLevelPointer, PointerConfig  # noqa: E402
from formnlu_core.reading.kie.features import ASPECT_SIZES  # noqa: E402
from formnlu_core.research.training.pointer import invented_examples, widened  # noqa: E402


def test_a_widened_pointer_gives_the_answers_that_it_gave_before(tmp_path):
    known = ASPECT_SIZES | {"T": ASPECT_SIZES["T"] - 5}
    old = DualLevelPointer(PointerConfig(known)).half().float().eval()
    old.entity_encoder.forms = torch.nn.Embedding.from_pretrained(old.entity_encoder.forms.weight[: len(FORMS)])
    torch_backend.save(old, tmp_path / "pointer.pt")
    pages = [example.inputs for example in invented_examples(6, 0) if example.inputs.form < len(FORMS)]
    form, aspects, *others = map(torch.from_numpy, batch_of(pages))
    end = ASPECT_SIZES["V"] + ASPECT_SIZES["T"]

    before = old(form, torch.cat([aspects[..., : end - 5], aspects[..., end:]], -1), *others)
    after = widened(tmp_path / "pointer.pt").eval()(form, aspects, *others)
    torch.testing.assert_close(after, before, atol=1e-3, rtol=1e-3)
