"""Whether, and from where, a trial can be given the output of a step. A large file never travels."""

import functools
import os

from ara_cli.hashing import hash_file
from ara_cli.ledger import layout
from ara_cli.runner.backends import open_backend
from ara_cli.runner.hosts import LOCAL, find_host, load_config
from ara_cli.runner.transport import Backend, Shipment, kind_of
from ara_cli.runner.work import Placement, StepFile, Unobserved
from ara_cli.runner.worker.batch import StepInput
from ara_cli.spec.config import Config, Host


def _below_large(step: StepFile) -> str:
    """Its name from its run's folder on, which is the same on every machine."""
    place = step.kept.place if step.kept else ""
    run = step.use.trial.partition("/")[0]
    return run + place.partition(f"/{run}")[2]


def large_place(root: str, config: Config, step: StepFile, host: Host) -> str:
    """Where a trial on `host` would look for it."""
    if kind_of(host) != "local":
        return _below_large(step)
    maker = config.hosts.get(step.host)
    if maker and kind_of(maker) != "local" and not maker.ssh:  # a cluster whose login node this is
        return os.path.join(root, os.path.expanduser(maker.workdir), "large", _below_large(step))
    return layout.kept_path(root, step.kept.place if step.kept else "")


def step_input(root: str, config: Config, step: StepFile, host: Host, shipment: Shipment) -> StepInput:
    """A small file is added to the shipment."""
    name = os.path.basename(step.use.file)
    if step.kept:
        return StepInput(name=name, sha256=step.kept.sha256, large=large_place(root, config, step, host))
    path = os.path.join(root, step.path)
    digest = hash_file(path)
    shipment.steps[digest] = path
    return StepInput(name=name, sha256=digest, large="")


@functools.cache
def _backend(root: str, name: str) -> Backend:
    """One connection answers all of a command's questions, and ends with it."""
    return open_backend(name, find_host(load_config(root), name), "", root, Unobserved())


def available(root: str, steps: list[StepFile], placement: Placement) -> list[bool]:
    config = load_config(root)
    name = placement.host or LOCAL
    host = find_host(config, name)
    large = [(large_place(root, config, step, host), step.kept.sha256) for step in steps if step.kept]
    answers = _backend(root, name).has_large(large) if large else []
    found = []
    for step in steps:
        found.append(answers.pop(0) if step.kept else os.path.isfile(os.path.join(root, step.path)))
    return found
