"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator

from clsearch.errors import ClsearchError
from clsearch.extras import require
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source

_BATCH_ROWS = 256


def read_parquet(source: Source) -> Iterator[Row]:
    pyarrow, parquet = require("pyarrow"), require("pyarrow.parquet")
    with source.open() as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
            for number, cells in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield Row(
                    {name: cell for name, cell in cells.items() if cell is not None},
                    f"{source.name}:{number}",
                )
        except pyarrow.ArrowException as error:
            raise ClsearchError(f"it is damaged or encrypted ({error})") from None
