"""Parquet."""

from collections.abc import Iterator

from engine.errors import InputError
from engine.readers.files import File
from engine.readers.json_records import flatten
from engine.readers.source import Place, Record, Records, Report

BATCH_ROWS = 128


def read_parquet(file: File, report: Report) -> Records:
    """The file's records, a batch at a time."""
    import pyarrow
    from pyarrow.parquet import ParquetFile

    def records() -> Iterator[Record]:
        try:
            with file.open() as stream:
                parquet = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
                groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
                report.limits.check("unpacked_bytes", sum(group.total_byte_size for group in groups), file)
                report.limits.check("documents", parquet.metadata.num_rows, file)
                report.limits.check("columns", parquet.metadata.num_columns, file)
                batches = parquet.iter_batches(BATCH_ROWS, use_threads=False)
                for number, row in enumerate((row for batch in batches for row in _rows(batch)), 1):
                    place = Place(file, "row", number)
                    yield place, flatten(row, place, report.limits)
        except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
            raise InputError(f"{file} can't be read as Parquet ({error}). Export it again.") from error

    def _rows(batch: pyarrow.RecordBatch) -> list[dict]:
        """pandas writes nanoseconds, which Python's datetime can't hold."""
        fields = [
            field.with_type(pyarrow.timestamp("us", field.type.tz))
            if pyarrow.types.is_timestamp(field.type)
            else field
            for field in batch.schema
        ]
        return batch.cast(pyarrow.schema(fields), safe=False).to_pylist()

    return records
