"""Running the points of a sweep through joblib: on this machine's cores, or wherever its backend sends them."""

from __future__ import annotations

import pickle
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from typing import Any

from steinreg.core.errors import ComputationError, InputError, PluginError, SteinregError, shorten
from steinreg.core.expression import Exact
from steinreg.core.extras import require
from steinreg.core.registry import Registry
from steinreg.sweeps.question import Question
from steinreg.sweeps.row import Job, SweepRow

_MOST_JOBS = 1024
_CONNECT_SECONDS = 10

Point = Mapping[str, Exact]
Receiver = Callable[[list[SweepRow]], None]


def check_jobs(jobs: object) -> None:
    """Called before a sweep opens its file, so that a refusal leaves an old one as it was."""
    if jobs is not None and (type(jobs) is not int or not 0 < abs(jobs) <= _MOST_JOBS):
        raise InputError(f"The number of jobs must be from 1 to {_MOST_JOBS}, or -1 for every core.")
    if jobs not in (None, 1):
        require("joblib")
        require("cloudpickle")


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Inside this block, sweeps run on a Dask cluster."""
    try:
        client = _extra("distributed").Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {shorten(scheduler)}: {shorten(error, 120)}."
        ) from None
    with client, _extra("joblib").parallel_config("dask"):
        yield


def run_points(job: Job, points: Iterable[Point], jobs: int | None, receive: Receiver) -> None:
    """Hand on each point's rows, in order. With `jobs` None, a `joblib.parallel_config` block decides."""
    if jobs == 1 or (
        jobs is None and ("joblib" not in sys.modules or sys.modules["joblib"].effective_n_jobs(None) == 1)
    ):
        for point in points:
            receive(job(point))
        return
    early: dict[int, list[SweepRow]] = {}
    due = 0
    finished = _as_finished(_pack(job), points, jobs)
    try:
        for index, rows in finished:
            early[index] = rows
            while due in early:
                receive(early.pop(due))
                due += 1
    finally:
        # joblib warns of the tasks that an interruption cancels.
        with warnings.catch_warnings(action="ignore"):
            finished.close()
        # Rows that were waiting behind a slow point are not lost to Ctrl-C.
        for index in sorted(early):
            receive(early[index])


def _as_finished(parcel: bytes, points: Iterable[Point], jobs: int | None) -> Generator[Any, None, None]:
    joblib = _extra("joblib")
    tasks = (joblib.delayed(_work)(parcel, index, point) for index, point in enumerate(points))
    try:
        yield from joblib.Parallel(jobs, return_as="generator_unordered")(tasks)
    except SteinregError:
        raise
    except Exception as error:
        # Each backend has its own errors for a worker that died or a connection that broke.
        raise ComputationError(
            f"The workers failed with {type(error).__name__}: {shorten(error, 200)}"
        ) from error


def _extra(module: str) -> Any:
    require(module)
    return import_module(module)


def _pack(job: Job) -> bytes:
    """The job with the caller's own plugins, so that a worker never answers from a different set."""
    cloudpickle, question = _extra("cloudpickle"), job.question
    try:
        return bytes(
            cloudpickle.dumps(
                (question.registry.sources(), question.p, question.q, job.metrics, job.digits, job.methods)
            )
        )
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"These distributions or plugins cannot be sent to workers: {shorten(error, 200)}."
        ) from None


@lru_cache(4)
def _unpack(parcel: bytes) -> Job:
    try:
        sources, p, q, *settings = pickle.loads(parcel)
    except ImportError as error:
        raise PluginError(
            f"A worker lacks a plugin ({error}). Install the same packages on every worker."
        ) from None
    registry = Registry(discover=False)
    for source in sources:
        registry.register(*source)
    return Job(Question(p, q, registry), *settings)


def _work(parcel: bytes, index: int, point: Point) -> tuple[int, list[SweepRow]]:
    return index, _unpack(parcel)(point)
