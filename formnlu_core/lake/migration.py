"""Gives what an older release wrote today's shape, as it is read. The journal's files are never rewritten."""

import datetime as dt

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from formnlu_core.lake.years import SYDNEY, end_of_day


def read_columns(file: pq.ParquetFile, schema: pa.Schema) -> pa.Table:
    """The schema's columns, null where the file is older than they are."""
    present = set(file.schema_arrow.names)
    found = file.read([name for name in schema.names if name in present], use_threads=False)
    columns = [found[name] if name in present else pa.nulls(file.metadata.num_rows) for name in schema.names]
    return pa.table(columns, schema.names).cast(schema)


def with_estimated_releases(index: pa.Table) -> pa.Table:
    """Format 1 took a release date with no time for midnight, at which the ASX releases nothing."""
    released, estimated = index["released_at"], index["release_estimated"]
    on_the_hour = pc.equal(released, pc.floor_temporal(released, unit="hour"))
    times = pc.unique(released.filter(pc.and_(estimated.is_null(), on_the_hour))).to_pylist()
    days = [local for time in times if (local := time.astimezone(SYDNEY)).time() == dt.time()]
    places = pc.if_else(estimated.is_null(), pc.index_in(released, pa.array(days, released.type)), None)
    ends = pa.array([end_of_day(day) for day in days], released.type).take(places)
    columns = {
        "released_at": pc.coalesce(ends, released),
        "release_estimated": pc.coalesce(estimated, ends.is_valid()),
    }
    return pa.table({name: columns.get(name, index[name]) for name in index.column_names})
