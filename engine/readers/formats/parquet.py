"""The rows of a Parquet file as records."""

from collections.abc import Iterator
from typing import Any

from engine.errors import InputError
from engine.readers.files import File
from engine.readers.formats.extraction import open_parquet, parquet_batches, parquet_size
from engine.readers.formats.extractor import Extractor, Unreadable
from engine.readers.formats.json_records import flatten
from engine.readers.read_report import Place, ReadReport, Record, Records
from engine.readers.upload_limits import DOCUMENT_BYTES


def read_parquet(file: File, report: ReadReport, extractor: Extractor) -> Records:
    """The file's records, a batch at a time."""
    import pyarrow

    def records() -> Iterator[Record]:
        try:
            with file.open() as stream:
                parquet = open_parquet(stream)
                _check_limits(parquet.metadata, file, report, extractor)
                rows = (row for batch in parquet_batches(parquet) for row in batch.to_pylist())
                for number, row in enumerate(rows, 1):
                    place = Place(file, "row", number)
                    yield place, flatten(row, place, report.limits)
        except (Unreadable, pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
            raise InputError(f"{file} can't be read as Parquet ({error}). Export it again.") from error

    return records


def _check_limits(metadata: Any, file: File, report: ReadReport, extractor: Extractor) -> None:
    """Refuses a file that is too large unpacked. Parquet packs any run of equal values into a few bytes."""
    limits = report.limits
    limits.check("documents", metadata.num_rows, file)
    limits.check("columns", metadata.num_columns, file)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
    least = values + DOCUMENT_BYTES * metadata.num_rows
    limits.check("unpacked_bytes", least, file)
    [size] = extractor.extract(parquet_size, file, limits.unpacked_bytes)
    limits.check("unpacked_bytes", least + size, file)
