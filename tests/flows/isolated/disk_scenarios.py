import subprocess

import pytest

from flows.ingestion import ingest
from flows.settings import Settings
from formnlu_core.storage.base import StorageError
from tests.support.lakes import assert_only_finished_files, contents, fill

ONE = Settings(workers=1)


def test_a_disk_that_fills_at_any_point(prefect, tmp_path):
    source, disk = fill(tmp_path / "in", {f"{2008 + seed}/a.pdf": seed for seed in range(4)}), tmp_path / "disk"
    ingest(source, str(tmp_path / "calm"), settings=ONE)
    needed = sum(path.stat().st_blocks * 512 for path in (tmp_path / "calm").rglob("*") if path.is_file())
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8k", "disk", disk], check=True)

    for share in (0.1, 0.25, 0.5, 0.9):
        subprocess.run(["mount", "-o", f"remount,size={int(needed * share)}", disk], check=True)
        with pytest.raises(StorageError, match=r"(?i)no space left"):
            ingest(source, str(disk), settings=ONE)
        assert_only_finished_files(disk)

    subprocess.run(["mount", "-o", "remount,size=16m", disk], check=True)
    ingest(source, str(disk), settings=ONE)
    assert contents(disk) == contents(tmp_path / "calm")
    subprocess.run(["umount", disk], check=True)
