"""Read Parquet, a batch at a time."""

import os
from collections.abc import Iterator
from typing import IO

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.records import Row


def parquet_rows(name: str, stream: IO[bytes]) -> Iterator[Row]:
    """The rows of a Parquet file, with values in their own types. Closes `stream`."""
    import pyarrow
    import pyarrow.parquet

    with stream:
        limit = limits.expansion_limit(stream.seek(0, os.SEEK_END))
        try:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            size = sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
            limits.check_size(name, size, limit)
            number = 0
            for batch in file.iter_batches(batch_size=256, use_threads=False):
                for index, field in enumerate(batch.schema):
                    if pyarrow.types.is_timestamp(field.type) and field.type.unit == "ns":  # too fine for datetime
                        batch = batch.set_column(index, field.name, batch.column(index).cast(pyarrow.string()))
                for row in batch.to_pylist():
                    number += 1
                    yield f"{name}, row {number}", row
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(f"Cannot read {name} as Parquet ({error}). Export it again.") from error
