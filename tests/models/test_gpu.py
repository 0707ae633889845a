"""The GPU's serving path. Where there is no GPU, torch's CPU device stands in for one."""

import psutil
import pytest
import torch

from formnlu_core import read
from formnlu_core.domain.encoding import decode_record
from formnlu_core.domain.options import Device, ReadOptions
from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.ingestion.workers.batch import Batch
from formnlu_core.ingestion.workers.limits import Limits
from formnlu_core.ingestion.workers.pool import Pool, own_worker
from formnlu_core.lake.entries import Source
from formnlu_core.models.cpu import CpuBackend
from formnlu_core.models.gpu import TorchBackend
from formnlu_core.models.inference import Model
from formnlu_core.models.serving import ServedBackend, serve_gpus
from formnlu_core.reading.ocr.decoding import best_path
from formnlu_core.samples.files import Medium, make_sample
from tests.support.scans import first_page, line_picture

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    for seed in range(8):
        (folder / f"{seed}.png").write_bytes(first_page(make_sample(seed, medium=Medium.SCAN, plain=True).data, 100))
    return sorted(folder.iterdir())


def through_a_worker(files, gpu, device):
    sources = [Source(str(file), file.stat().st_size) for file in files]
    batch = Batch(sources, ReadOptions(device=device, summary_only=True), Limits(), gpu)
    with Pool(1) as pool:
        list(pool.map(lambda _: own_worker().advance(batch), [None]))
    return batch


def values(record):
    [notice] = record.notices
    return notice.company_id, notice.holder_id, notice.event_date, notice.holdings[0:1], notice.company_name


@pytest.mark.parametrize("gpus", ["cpu", pytest.param("cuda:0", marks=[pytest.mark.gpu, needs_cuda])])
def test_one_process_serves_all_four_networks_in_large_batches(scans, gpus, monkeypatch):
    monkeypatch.setenv("FORMNLU_GPUS", gpus)
    with serve_gpus(Device.CUDA) as found:
        [gpu] = found.served
        batch = through_a_worker(scans * 6, gpu, Device.CUDA)
        counts = ServedBackend(gpu, Device.CUDA).statistics()
    records = [decode_record(extraction.record) for _, extraction in batch.results()]
    assert list(map(values, records)) == [values(read(file, summary_only=True)) for file in scans] * 6
    assert all(counts[model]["calls"] for model in Model)
    recognisers = counts[Model.RECOGNISER], counts[Model.CLOSE_READER]
    assert sum(count["inputs"] for count in recognisers) >= 64 * sum(count["calls"] for count in recognisers)


def test_a_gpu_that_dies_gives_way_to_the_cpu_only_with_auto(scans, monkeypatch):
    monkeypatch.setenv("FORMNLU_GPUS", "cpu")
    with serve_gpus(Device.AUTO) as found:
        [server] = [child for child in psutil.Process().children() if "formnlu_core.models.server" in child.cmdline()]
        server.kill()
        batch = through_a_worker(scans[:1], found.served[0], Device.AUTO)
        assert batch.warning.startswith("The GPU failed, so the CPU was used")
        assert values(decode_record(batch.readings[0].record)) == values(read(scans[0]))
        with pytest.raises(FormnluError, match="The GPU failed"):
            through_a_worker(scans[:1], found.served[0], Device.CUDA)


def test_a_gpu_that_cannot_start_is_named(scans, formnlu, monkeypatch):
    done = formnlu("extract", scans[0], env={"FORMNLU_GPUS": "cuda:99"})
    assert "Form" in done.stdout
    assert "The GPU failed, so the CPU was used" in done.stderr
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UsageError, match="no CUDA GPU"):
        read(scans[0], device="cuda")


@pytest.fixture(scope="module")
def lines():
    texts = ["7", "12/03/2008", "1,204,031", "Example Resources Limited and its subsidiaries", "5.46%"]
    return texts, list(map(line_picture, texts))


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize("model", [Model.RECOGNISER, Model.CLOSE_READER])
def test_a_line_reads_the_same_in_a_padded_batch(lines, model, half):
    texts, pictures = lines
    [batched], [alone] = (backend.answer(model, [pictures]) for backend in (TorchBackend("cpu", half), CpuBackend()))
    assert [best_path(output).text.strip() for output in batched] == texts
    assert [len(output) for output in batched] == [len(output) for output in alone]


def test_a_batch_that_does_not_fit_is_halved(lines, monkeypatch):
    texts, pictures = lines
    backend, run = TorchBackend("cpu"), TorchBackend._run

    def cramped(self, model, batch):
        if sum(line.size for line in batch) > 2.5 * pictures[3].size:
            raise torch.OutOfMemoryError
        return run(self, model, batch)

    monkeypatch.setattr(TorchBackend, "_run", cramped)
    [outputs] = backend.answer(Model.RECOGNISER, [pictures * 4])
    assert [best_path(output).text.strip() for output in outputs] == texts * 4
