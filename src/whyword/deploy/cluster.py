"""Explain a data set of any size with Ray Data."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq

from whyword.data.checks import warn
from whyword.data.columnar import Roles, explain_table
from whyword.disk.atomic import atomic_folder
from whyword.errors import InputError
from whyword.extras import require
from whyword.io.labelling.own_output import earlier_marks, is_own_output
from whyword.io.tables.columns import Columns
from whyword.io.tables.names import listed
from whyword.io.tables.parquet import class_names, named
from whyword.io.tables.read_options import Column, ReadOptions
from whyword.model.familiarity import UnfamiliarCount
from whyword.model.review import Review
from whyword.model.trained import Model

if TYPE_CHECKING:
    from ray.data import Dataset

    from whyword.estimator import RationaleEstimator

BATCH_ROWS = 1024
_BOOKKEEPING = (".", "_")  # as in _SUCCESS, _temporary and .part.crc
_PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # The second means loopback.

log = logging.getLogger("whyword")


@dataclass(frozen=True)
class _Reading:
    """What `read_table` does to a file's columns, for a batch."""

    classes: dict[str, dict[int, Any]]  # the names of Hugging Face's class numbers, by column
    renamed: dict[str, str]

    def __call__(self, table: pa.Table) -> pa.Table:
        for column, names in self.classes.items():
            if column in table.column_names:
                kind = pa.list_(pa.string()) if pa.types.is_nested(table[column].type) else pa.string()
                values = pa.array([named(value, names) for value in table[column].to_pylist()], kind)
                table = table.set_column(table.column_names.index(column), column, values)
        return table.rename_columns([self.renamed.get(name, name) for name in table.column_names])


class _Explainer:
    """Ray builds one in each worker, which fetches the model once."""

    def __init__(
        self, stored: list[Any], reading: _Reading, roles: Roles, aims: tuple[Any, ...], closest: bool
    ) -> None:
        import ray

        self.model: Model = ray.get(stored[0])
        self.reading, self.roles, self.closest = reading, roles, closest
        self.review = Review.of(self.model, *aims, quiet=True)

    def __call__(self, table: pa.Table) -> pa.Table:
        return explain_table(self.model, self.reading(table), self.roles, self.review, closest=self.closest)


def explain_dataset(
    estimator: "RationaleEstimator",
    dataset: "Dataset",
    *,
    workers: int | None = None,
    text: Column | Sequence[str | int] = None,
    text_pair: Column = None,
    label: Column | Sequence[str | int] = None,
    accuracy: float | None = None,
    recall: Mapping[Any, float] | None = None,
    spot_check: float | None = None,
    all: bool = False,
    schema: pa.Schema | None = None,
) -> "Dataset":
    """A lazy data set of the records that `whyword explain` writes, in input order.

    Each of `workers` computes on one CPU; by default their number follows the load. The model travels through
    Ray's object store, so no other machine needs its folder. The aims and `all` are as in `explain`.
    `schema` is that of the Parquet files, for the names of Hugging Face's class numbers.
    """
    import ray

    model, aims = estimator.model_, (accuracy, recall, spot_check)
    Review.of(model, *aims)  # Its refusals and notices come once, and before any worker starts.
    head = dataset.take(100)
    if not head:
        raise InputError("The data set has no rows.")
    reading = _Reading(class_names(schema), earlier_marks(head[0]) if is_own_output(head) else {})
    head = [{reading.renamed.get(name, name): cell for name, cell in row.items()} for row in head]
    spare = int(ray.cluster_resources().get("CPU", 0)) - 1  # Reading and writing wait forever without a free CPU.
    least, most = (1, max(spare, 1)) if workers is None else (workers, workers)
    pairs, notices = model.reader.task.parts == 2, list[str]()
    wanted = ReadOptions(
        text=text, usual_text=model.columns, text_pair=text_pair, label=label, labelled=False, pairs=pairs
    )
    columns = Columns("The data set", head, wanted, notices)
    for notice in notices if model.columns else ():  # which of the model's columns were found
        log.warning(notice)
    roles = columns.roles | {"rationales": columns.rationales}
    explained = dataset.map_batches(
        _Explainer,
        fn_constructor_args=([ray.put(model)], reading, roles, aims, all),
        batch_size=BATCH_ROWS,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(min_size=least, max_size=most),
        num_cpus=1 if most <= spare else 0,
    )
    explained.context.execution_options.preserve_order = True
    return explained


def explain_parquet(estimator: "RationaleEstimator", data: Path, out: Path, **options: Any) -> None:
    """From a Parquet file or folder to a new folder, which appears whole or not at all. Ray must be running."""
    import ray

    files, others = sorted_files(data.resolve())
    skipped = list(map(str, others))
    try:
        with atomic_folder(out.resolve()) as staging:
            dataset = ray.data.read_parquet(str(data.resolve()), file_extensions=None, skip_paths=skipped)
            explain_dataset(estimator, dataset, schema=shared_schema(files), **options).write_parquet(str(staging))
    except (ray.exceptions.RayError, pa.ArrowException, ValueError) as error:
        raise InputError(f"Cannot explain {data}: {_cause(error)}") from error
    strangers, marked = UnfamiliarCount(), sorted(out.glob("*.parquet")) if estimator.model_.familiarity else []
    for file in marked:
        for batch in pq.ParquetFile(file).iter_batches(columns=["unfamiliar"]):
            strangers.add(("unread", mark) for mark in batch[0].to_pylist())  # The texts may be huge.
    warn(strangers.notices)


def shared_schema(files: list[Path]) -> pa.Schema | None:
    """The schema of a file that names its class numbers. A batch may mix files, so all that do must agree."""
    naming = {repr(sorted(names.items())): own for own in map(pq.read_schema, files) if (names := class_names(own))}
    if len(naming) > 1:
        raise InputError("The files give different names to their class numbers. Explain each data set on its own.")
    return next(iter(naming.values()), None)


def sorted_files(data: Path) -> tuple[list[Path], list[Path]]:
    """The Parquet files, and what to skip. They are known by their first bytes: Hive and others give no suffix."""
    bookkeeping, others, found = [], [], [] if data.is_dir() else [data]
    for folder, inner, names in os.walk(data, followlinks=True):
        bookkeeping += [Path(folder, name) for name in (*inner, *names) if name.startswith(_BOOKKEEPING)]
        inner[:] = [name for name in inner if not name.startswith(_BOOKKEEPING)]
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(_BOOKKEEPING)):
            with file.open("rb") as opened:
                if file.suffix.lower() == ".parquet" or opened.read(4) in (b"PAR1", b"PARE"):
                    found.append(file)
                else:
                    others.append(file)
    if not found:
        raise InputError(f"There is no Parquet file in {data}. For other formats, use `whyword explain`.")
    if others:
        log.warning(f"Left out files that are not Parquet: {listed(str(file.relative_to(data)) for file in others)}.")
    return found, bookkeeping + others


@contextmanager
def connected(address: str | None, workers: int | None) -> Iterator[None]:
    """Join the cluster at `address`, or start one on this machine that listens on loopback and reports nothing."""
    with mock.patch.dict(os.environ, _PRIVATE if address is None else {}):
        require("Explaining on a cluster", "ray", "pandas")  # Ray reads the variables as it is imported.
        import ray

        quiet: dict[str, Any] = {"logging_level": "error", "log_to_driver": False}
        local: dict[str, Any] = {"num_cpus": workers, "include_dashboard": False} if address is None else {}
        try:
            # The dashboard's process asks cloud metadata services about this machine, even with the dashboard and
            # usage reporting off. Ray has no switch for that, and Ray Data does not need the process.
            with mock.patch("ray._private.node.Node.start_api_server"):
                ray.init("local" if address is None else address, **local, **quiet)
        except Exception as error:  # Ray raises a bare one when a busy machine misses its deadline.
            fix = "Try again when the machine is less busy." if address is None else "Check --address."
            raise InputError(f"Ray did not start ({_cause(error)}). {fix}") from error
        try:
            yield
        finally:
            ray.shutdown()


def _cause(error: BaseException) -> str:
    """A worker's error arrives as a chain of tracebacks, root cause first. Its row numbers count within a batch."""
    root = re.search(r"^[\w.]+(?:Error|Exception|Invalid): (.+)", str(error), re.MULTILINE)
    return re.sub(r"^texts\[\d+\]", "a text", root[1] if root else str(error).strip().split("\n")[0])
