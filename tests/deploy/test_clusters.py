"""A two-worker Ray cluster and a two-process torchrun, both on loopback."""

import json
import traceback
from datetime import timedelta
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from torch import distributed
from torch.testing._internal.distributed.fake_pg import FakeStore

from whyword import InputError, load
from whyword.deploy import cluster
from whyword.deploy.workers import worker_group
from whyword.game.team import Team

RAY = """
import os, pathlib, sys
from whyword.cli import main
from whyword.deploy import cluster

class Counted(cluster._Explainer):
    def __init__(self, *arguments, notes=pathlib.Path.cwd()):
        import ray
        super().__init__(*arguments)
        with open(notes / "loads", "a") as file:
            print(os.getpid(), ray.util.get_node_ip_address(), os.environ["RAY_USAGE_STATS_ENABLED"], file=file)

cluster._Explainer, cluster.BATCH_ROWS = Counted, 16
main()
"""
# torchrun's own store listens on every address. It reuses one that is already open, so this opens one on loopback.
TORCHRUN = """
import socket, sys
from torch.distributed import TCPStore, run

socket.getfqdn = lambda *_: "localhost"  # It would ask DNS, for its log.
listener = socket.create_server(("127.0.0.1", 0))
port = listener.getsockname()[1]
store = TCPStore("127.0.0.1", port, is_master=True, multi_tenant=True, master_listen_fd=listener.detach())
run.main(["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}", *sys.argv[1:]])
"""
WORKER = """
import json, os, pathlib
from whyword.cli import main
from whyword.estimator import RationaleEstimator

def fit(self, texts, *arguments, fit=RationaleEstimator._fit, **options):
    learned = fit(self, texts, *arguments, **options)
    ended = [self.model_.decider.selector.threshold, self.held_out_, self.history_, self.predict_proba(texts).tolist()]
    pathlib.Path(f"rank{os.environ['RANK']}.json").write_text(json.dumps(ended))
    return learned

RationaleEstimator._fit = fit
main()
"""


def test_two_ray_workers_write_one_processs_records(python, cli, exported_folder, unseen, tmp_path):
    texts, labels, spans = unseen
    classes = sorted(set(labels))
    features = {"info": {"features": {"sentiment": {"_type": "ClassLabel", "names": classes}}}}
    columns = {
        "review": [None, *texts[1:]],
        "sentiment": [-1, *map(classes.index, labels[1:])],
        "rationale": [None, *spans[1:]],
    }
    table = pa.table(columns | {"id": pa.array(range(200), pa.int16()), "score": ["theirs"] * 200})
    table = table.replace_schema_metadata({"huggingface": json.dumps(features)})
    pq.write_table(table, tmp_path / "whole.parquet")
    (tmp_path / "parts").mkdir()
    for number, name in enumerate(["0.parquet", "1.pq", "2_0", "3.parq"]):
        pq.write_table(table.slice(50 * number, 50), tmp_path / "parts" / name)
    (tmp_path / "parts" / "README.md").write_text("About these files")

    done = python(
        "-c",
        RAY,
        "explain-parquet",
        exported_folder,
        "parts",
        "--out",
        "out",
        "--accuracy",
        0.9,
        "--spot-check",
        0.1,
        "--workers",
        2,
        cwd=tmp_path,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    alone = map(
        json.loads,
        cli("explain", exported_folder, tmp_path / "whole.parquet", "--accuracy", 0.9, "--spot-check", 0.1)[
            1
        ].splitlines(),
    )
    written = pq.read_table(tmp_path / "out")
    assert written.to_pylist() == [
        {"human_rationale": None, "true_label": None} | record | {"score": pytest.approx(record["score"], abs=1e-5)}
        for record in alone
    ]
    assert (written["true_label"].to_pylist(), written["review"][0].as_py()) == ([None, *labels[1:]], True)
    assert written.schema.field("id").type == pa.int16()
    loads = (tmp_path / "loads").read_text().splitlines()
    assert len(loads) == len(set(loads)) == 2
    assert all(line.endswith(" 127.0.0.1 0") for line in loads)


def test_parquet_files_are_known_by_their_content(tmp_path, caplog):
    (tmp_path / "README.md").write_text("About these files")
    with pytest.raises(InputError, match="no Parquet file"):
        cluster.sorted_files(tmp_path)
    for name in ("b", "day=1/a.gz", "_metadata", "_temporary/c.parquet", "day=1/.a.crc"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table({"text": ["Hi"]}), tmp_path / name)
    skipped = {tmp_path / name for name in ("README.md", "_metadata", "_temporary", "day=1/.a.crc")}
    assert set(cluster.sorted_files(tmp_path)[1]) == skipped
    assert caplog.messages == ["Left out files that are not Parquet: 'README.md'."]


def test_a_workers_error_is_told_by_its_root_cause(model):
    from ray.exceptions import RayTaskError, UserCodeException

    with pytest.raises(InputError) as raised:
        model.explain(["fine", 7])
    wrapper = UserCodeException("UDF failed to process a data block.")
    wrapper.__cause__ = raised.value
    wrapper.add_note("To change retry attempts, configure the context.")
    error = RayTaskError("explain", "".join(traceback.format_exception(wrapper)), wrapper, "worker", 1, "127.0.0.1")
    assert cluster._cause(error) == "a text is 7, but this model needs a string in each row."


def test_ray_never_writes_among_existing_files(cli, model_folder, tmp_path):
    (tmp_path / "data.parquet").touch()
    for out, message in ((tmp_path, "already exists"), (tmp_path / "inside", "read as input")):
        status, _, said = cli("explain-parquet", model_folder, tmp_path, "--out", out)
        assert (status, message in said) == (2, True)


def test_a_programs_own_process_group_is_joined_only_inside_worker_group():
    """This is rank 1 of two in a group that only pretends to exchange anything."""
    cpu = torch.device("cpu")
    distributed.init_process_group("fake", store=FakeStore(), rank=1, world_size=2)
    try:
        assert Team(cpu).decide(lambda: "alone") == "alone"
        with mock.patch.object(distributed, "new_group", return_value=distributed.new_group()) as made:
            with worker_group() as worker:
                assert (worker.rank, worker.size) == (Team(cpu).rank, Team(cpu).size) == (1, 2)
            assert made.call_args.kwargs["timeout"] > timedelta(hours=1)
        assert (Team(cpu).size, distributed.is_initialized()) == (1, True)
    finally:
        distributed.destroy_process_group()


def test_two_processes_agree_and_reach_one_processs_quality(python, model, reviews, unseen, jsonl, tmp_path):
    data = jsonl({"text": text, "label": label} for text, label in zip(reviews[0][:600], reviews[1], strict=False))
    (tmp_path / "worker.py").write_text(WORKER)
    options = ["--out", "model", "--vectors", "corpus", "--steps", model.steps, "--hidden", model.hidden]
    env = {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    done = python("-c", TORCHRUN, "worker.py", "train", data, *options, env=env, cwd=tmp_path, timeout=600)
    assert done.returncode == 0, done.stderr

    assert (tmp_path / "rank0.json").read_text() == (tmp_path / "rank1.json").read_text()
    said = done.stdout + done.stderr
    assert [said.count(line) for line in ("Columns:", "Saved the model", "Held-out examples")] == [1, 1, 1]
    texts, labels, spans = unseen
    together, alone = (one.evaluate(texts, labels, rationales=spans) for one in (load(tmp_path / "model"), model))
    assert together["accuracy"] >= alone["accuracy"] - 0.03
    assert together["f1"] >= alone["f1"] - 0.04
