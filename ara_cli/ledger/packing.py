"""What the worker must know in order to pack a probe's trials."""

import json
import os
from typing import TYPE_CHECKING, TypedDict

from ara_cli.ledger.secrets import secrets_here
from ara_cli.portable import credentials, redact
from ara_cli.spec import command

if TYPE_CHECKING:
    from ara_cli.spec.claim import Probe


class PackJob(TypedDict):
    """As the worker's pack.py reads it."""

    secrets: list[str]
    homes: list[str]


def pack_job(root: str, probe: "Probe | None") -> PackJob:
    """Adopted results may have no probe."""
    if probe is None:
        return PackJob(secrets=[], homes=redact.home_folders())
    templates = command.words(probe.command, probe.params) if probe.command else []
    secrets = {
        *credentials.in_params(probe.params),
        *credentials.in_command(["".join(template[::2]) for template in templates]),
        *credentials.in_variables(probe.env),
    }
    # A host lacks this machine's environment. Of its secrets, only those that the probe is given travel.
    given = json.dumps([probe.command, probe.params, probe.env]).encode()
    for secret in secrets_here(root):
        if secret in given:
            secrets.add(os.fsdecode(secret))
    return PackJob(secrets=sorted(secrets), homes=redact.home_folders())
