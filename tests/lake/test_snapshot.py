import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from formnlu_core.lake.snapshot import INDEX_SCHEMA, Snapshot

ENTRIES = st.fixed_dictionaries(
    {
        "source_uri": st.sampled_from("abcde"),
        "document_id": st.sampled_from([*"wxyz", None]),
        "read_at": st.integers(0, 5),
        "grade": st.integers(0, 2),
        "extractor_version": st.integers(1, 2),
        "status": st.sampled_from(["ok", "failed"]),
        "forgotten": st.sampled_from([None, None, None, True]),
        "summary_only": st.booleans(),
    }
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(ENTRIES, max_size=5), max_size=5), st.randoms())
def test_catching_up_gives_what_starting_afresh_does(commits, rng):
    entries, snapshot = [], Snapshot(0, INDEX_SCHEMA.empty_table(), [])
    for commit in commits:
        entries += [entry | {"entry_id": len(entries) + place} for place, entry in enumerate(commit)]
        entries += entries[: rng.randrange(2)]  # a commit can be made twice
        index = pa.Table.from_pylist(rng.sample(entries, len(entries)), INDEX_SCHEMA)
        snapshot = Snapshot(0, index, [], snapshot.worked_out)
        assert snapshot.documents.sort_by("source_uri") == Snapshot(0, index, []).documents.sort_by("source_uri")
