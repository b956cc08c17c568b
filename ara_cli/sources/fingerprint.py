"""The fingerprint of a probe: everything that decides what it computes."""

import json
from dataclasses import dataclass

from ara_cli.hashing import hash_bytes
from ara_cli.model.records import Fingerprint
from ara_cli.runner.worker.sources import locate
from ara_cli.sources.search import Scanner, search_sources
from ara_cli.spec.claim import Probe


@dataclass
class Code:
    """A probe's files, and what it takes to run them here or elsewhere."""

    fingerprint: Fingerprint
    root: str
    package: list[str]
    import_roots: list[str]
    missing: list[str]  # inputs that match nothing, or the function's module

    def path(self, key: str) -> str:
        return locate(key, self.root, self.package)


def _digest(*parts: object) -> str:
    return hash_bytes(json.dumps(parts, sort_keys=True).encode())


def find_code(probe: Probe, scanner: Scanner) -> Code:
    search = search_sources(probe, scanner)
    files = {key: scanner.hash(search.path(key)) for key in sorted({*search.named, *search.imported})}
    core = {key: value for key, value in files.items() if key in search.entries or key not in search.imported}
    described = {
        **({"command": probe.command.strip()} if probe.command else {"function": probe.function}),
        "params": probe.params,
        "env": {name: hash_bytes(value.encode())[:16] for name, value in probe.env.items()},
        "result": probe.result,
    }
    fingerprint = Fingerprint(
        digest=_digest(described, files), core=_digest(described, core), probe=described, files=files
    )
    return Code(fingerprint, scanner.root, search.package, list(search.roots_used), search.missing)
