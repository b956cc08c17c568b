"""The schema of ara.yaml."""

import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from ara_cli.spec.fields import Section, refuse

CONFIG = "ara.yaml"


def _destination(name: str) -> str:
    if not re.fullmatch(r"[^\s-]\S*", name):
        raise refuse(f"'{name}' is not an ssh destination", "it cannot start with - or hold a space")
    return name


def _device(name: str) -> str:
    if not re.fullmatch(r"cpu|mps|auto|cuda(:\d+)?", name.lower()):
        raise refuse(f"'{name}' is not a device", "choose cpu, cuda, cuda:N, mps or auto")
    return name.lower()


def _words(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


def _bare_slurm(host: Any) -> Any:
    """Were a bare `slurm:` left out like other empty values, the seeds would run on the login node."""
    if not isinstance(host, dict):
        return host
    return {key: {} if value is None and key.lower() == "slurm" else value for key, value in host.items()}


Device = Annotated[str, AfterValidator(_device)]
Words = Annotated[list[str], BeforeValidator(_words, json_schema_input_type=list[str | int] | str)]

# To an editor `8` and `true` are not text, as they are to our reader of YAML.
Options = Annotated[
    dict[str, str | None],
    BeforeValidator(lambda value: value, json_schema_input_type=dict[str, str | float | bool | None]),
]


class Host(Section):
    ssh: Annotated[str, AfterValidator(_destination)] | None = Field(None, description="The ssh destination.")
    ssh_options: Words = Field([], description="More arguments for ssh.")
    python: str | None = Field(None, description="The host's Python, with the probe's dependencies.")
    setup: str = Field("", description="Shell commands to run first, such as `module load cuda`.")
    launcher: str = Field("", description="A command that wraps each run, such as `flock /var/lock/gpu`.")
    workdir: str = Field("~/.ara-work", description="Where runs and large outputs live on the host.")
    data_root: str = Field("~", description="The folder on the host that `data` paths start from.")
    device: Device | None = Field(None, description="The default for --device.")
    slurm: Options | None = Field(None, description="Options for sbatch, without their dashes.")


class Config(Section):
    device: Device = Field("cpu", description="The default for --device.")
    hosts: dict[str, Annotated[Host, BeforeValidator(_bare_slurm)]] = Field(
        {}, description="Names for --host."
    )
