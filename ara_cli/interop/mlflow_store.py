"""The runs of a local MLflow store, read through MLflow's own library."""

import contextlib
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ara_cli.errors import AraError
from ara_cli.portable.formats.base import Row, number_or_text

_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}
_INSTALL = "install it with  pip install mlflow-skinny sqlalchemy alembic"


class MlflowRun(NamedTuple):
    name: str  # "experiment/run"
    fields: Row  # its last metrics, its params and its status
    history: list[Row]


def _depth_in_store(path: Path) -> int | None:
    """0 for the store, 1 for an experiment's folder, and 2 for a run's."""
    meta = path / "meta.yaml"
    if meta.is_file():
        text = meta.read_text(errors="replace")
        if "experiment_id" in text:
            return 2 if "run_id" in text or "run_uuid" in text else 1
    if any(_depth_in_store(found.parent) == 1 for found in path.glob("*/meta.yaml")):
        return 0
    return None


def is_store(path: Path) -> bool:
    if path.is_dir():
        return _depth_in_store(path) is not None
    return path.suffix in (".db", ".sqlite", ".sqlite3")


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """MLflow writes to a store as it opens it, so it is given a stand-in."""
    os.environ.update(_ENVIRONMENT)
    try:
        from mlflow import MlflowClient
    except ImportError:
        raise AraError("reading an MLflow store needs MLflow's library", _INSTALL, file=str(path)) from None
    with tempfile.TemporaryDirectory() as scratch:
        depth = _depth_in_store(path)
        if depth is None:
            uri = f"sqlite:///{shutil.copy(path, scratch)}"
            for journal in path.parent.glob(f"{path.name}-wal"):
                shutil.copy(journal, scratch)
        else:
            uri = Path(scratch).as_uri()
            experiments = [found.parent for found in path.glob("*/meta.yaml")]
            for experiment in [(path, path.parent)[depth - 1]] if depth else experiments:
                Path(scratch, experiment.name).symlink_to(experiment)
        try:
            yield MlflowClient(tracking_uri=uri, registry_uri=uri)
        except AraError:
            raise
        except Exception as error:  # MLflow, SQLAlchemy, YAML and the system each have their own
            cause = str(error).strip().split("\n")[0][:300]
            hint = _INSTALL if isinstance(error, ImportError) or "unsupported URI" in cause else ""
            raise AraError(f"MLflow cannot read it: {cause}", hint, file=str(path)) from None


def _pages(search: Any, *arguments: Any) -> Iterator[Any]:
    token = None
    while True:
        page = search(*arguments, page_token=token)
        yield from page
        token = page.token
        if not token:
            return


def _run(client: Any, experiment: str, run: Any) -> MlflowRun:
    last: Row = {}
    by_step: defaultdict[int, Row] = defaultdict(dict)
    for name in sorted(run.data.metrics):
        points = client.get_metric_history(run.info.run_id, name)
        # The store's own "latest" prefers the greater of two values from one millisecond.
        for point in sorted(points, key=lambda point: (point.step, point.timestamp)):
            last[name] = by_step[point.step][name] = point.value
    params = {f"params.{name}": number_or_text(text) for name, text in sorted(run.data.params.items())}
    tags = {f"tags.{name}": text for name, text in run.data.tags.items() if not name.startswith("mlflow.")}
    facts = {"run_id": run.info.run_id, "status": run.info.status}
    spelled_out = {f"metrics.{name}": value for name, value in last.items()}
    history = [{"step": step} | row for step, row in sorted(by_step.items())]
    name = f"{experiment}/{run.info.run_name or run.info.run_id}"
    return MlflowRun(name, last | spelled_out | params | tags | facts, history)


def read_store(path: Path) -> list[MlflowRun]:
    """Deleted runs are left out, and so is a parent that only groups other runs."""
    path = path.resolve()
    found = []
    with _opened(path) as client:
        for experiment in _pages(client.search_experiments):
            runs = list(_pages(client.search_runs, [experiment.experiment_id]))
            parents = {run.data.tags.get("mlflow.parentRunId") for run in runs}
            if _depth_in_store(path) == 2:
                runs = [run for run in runs if run.info.run_id == path.name]
            for run in sorted(runs, key=lambda run: (run.info.start_time or 0, run.info.run_id)):
                if run.data.metrics or run.info.run_id not in parents:
                    found.append(_run(client, experiment.name, run))
    if not found:
        raise AraError("this MLflow store holds no runs", file=str(path))
    return found
