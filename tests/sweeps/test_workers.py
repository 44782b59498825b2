"""Real worker processes, with a plugin that is installed as a stranger's would be."""

import importlib
import os
import sys
import threading

import joblib
import pytest
from distributed import Client, LocalCluster
from joblib.externals.loky import get_reusable_executor

import steinreg as sr
from helpers import run
from steinreg.sweeps.row import Job

PLUGIN = """
import os

import attrs
import steinreg as sr


@attrs.frozen
class Ramp(sr.Family):
    name = "ramp"
    power: sr.Number = sr.parameter(sr.POSITIVE)

    def support(self):
        return sr.interval(0, 1)

    def log_density(self, x, m):
        return m.log(self.power) + m.xlogy(self.power - 1, x)


def name_the_process(pair, metric, m):
    raise sr.NotApplicable(os.getpid())


@sr.hookimpl
def steinreg_families():
    return [Ramp]


@sr.hookimpl
def steinreg_bounds():
    return [sr.BoundMethod("process", ("wasserstein",), name_the_process, targeted=False)]
"""


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "ramp_plugin.py").write_text(PLUGIN)
    (info := site / "ramp_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: ramp-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[steinreg]\nramp = ramp_plugin\n")
    sr.default_registry()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        yield sr.Registry()


@pytest.fixture(scope="module")
def cluster(registry):
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as started:
        yield started


def check_ramps(registry, **options):
    """Between ramp(a) and the uniform law, wasserstein is the difference of the means."""
    result = sr.sweep(
        "ramp(a)", "uniform", "wasserstein", a=range(9), bounds="process", registry=registry, **options
    )
    assert [row.failed for row in result.rows] == [True] + [False] * 8
    assert result.columns["distance"][1:] == pytest.approx(
        [a / (a + 1) - 0.5 for a in range(1, 9)], rel=1e-11
    )
    return {int(row.comparison.bounds[0].reason) for row in result.rows[2:]}


def test_on_several_cores(registry):
    try:
        assert os.getpid() not in check_ramps(registry, jobs=2)
    finally:
        get_reusable_executor(reuse=True).shutdown()


def test_on_a_dask_cluster(registry, cluster):
    with Client(cluster) as client, joblib.parallel_config("dask"):
        assert check_ramps(registry) <= set(client.run(os.getpid).values())


def test_the_command_on_a_dask_cluster(cluster):
    arguments = "sweep", "normal", "normal(m, 1)", "m=0..1:5", "--no-bounds", "--csv"
    before = cluster.scheduler.n_tasks
    assert run(*arguments, "--scheduler", cluster.scheduler_address).stdout == run(*arguments).stdout
    assert cluster.scheduler.n_tasks > before


def test_a_plugin_that_the_workers_lack(cluster, tmp_path, monkeypatch):
    (tmp_path / "late_plugin.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    registry = sr.Registry(discover=False)
    registry.register(importlib.import_module("late_plugin"))
    with Client(cluster), joblib.parallel_config("dask"), pytest.raises(sr.PluginError, match="late_plugin"):
        sr.sweep("ramp(a)", "ramp(1)", a=[2, 3], registry=registry)


def test_rows_that_finish_behind_a_slow_one_outlive_an_interruption(tmp_path, monkeypatch):
    compute, released = Job.__call__, threading.Event()
    retrieve = joblib.Parallel.__call__

    def first_is_slow(job, point):
        if point["m"] == 1:
            released.wait(20)
        return compute(job, point)

    def interrupted(parallel, tasks):
        finished = retrieve(parallel, tasks)
        yield from (next(finished), next(finished))
        released.set()
        finished.throw(KeyboardInterrupt)

    monkeypatch.setattr(Job, "__call__", first_is_slow)
    monkeypatch.setattr(joblib.Parallel, "__call__", interrupted)
    with joblib.parallel_config("threading"), pytest.raises(KeyboardInterrupt):
        sr.sweep("normal", "normal(m, 1)", m=[1, 2, 3], bounds=False, jobs=2, output=tmp_path / "a.csv")
    assert [line[0] for line in (tmp_path / "a.csv").read_text().split()] == ["m", "2", "3"]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "joblib", None)
    with pytest.raises(sr.InputError, match="extra 'parallel': pip install joblib"):
        sr.sweep("normal", "normal(m, 1)", m=[1, 2], jobs=2)
