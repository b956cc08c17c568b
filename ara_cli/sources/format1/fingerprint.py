"""Today's probe, as format 1 would have recorded it."""

import json
from collections.abc import Sequence

from ara_cli.hashing import hash_bytes
from ara_cli.model.version import Fingerprint, Source, Version
from ara_cli.portable.places import machine_id
from ara_cli.sources.format1.search import Search, search_sources
from ara_cli.sources.scanner import Scanner
from ara_cli.spec.claim import Probe


def _digest(*parts: object) -> str:
    return hash_bytes(json.dumps(parts, sort_keys=True).encode())


def _fingerprint(probe: Probe, search: Search, scanner: Scanner) -> Fingerprint:
    files = {key: scanner.hash(search.path(key)) for key in sorted({*search.named, *search.imported})}
    core = {key: value for key, value in files.items() if key in search.entries or key not in search.imported}
    described = {
        **({"command": probe.command.strip()} if probe.command else {"function": probe.function}),
        "params": probe.params,
        "env": {name: hash_bytes(value.encode())[:16] for name, value in probe.env.items()},
        "result": probe.source.path,
    }
    return Fingerprint(
        _digest(described, files), _digest(described, core), described, files, list(probe.data)
    )


def measure(probe: Probe, recorded: Sequence[Version], scanner: Scanner) -> tuple[Fingerprint, list[Source]]:
    """The fingerprint, and each source of those records as it is now."""
    search = search_sources(probe, scanner)
    wanted = {source.key: source for version in recorded for source in version.sources}
    sources = []
    for source in wanted.values():
        path = search.path(source.path)
        if source.kind == "file":
            sources.append(Source(source.path, scanner.hash(path), "loaded"))
        elif source.place == machine_id() and scanner.watch.kind(path):
            scanner.watch.will_read_format1_tree(path)
            digest = scanner.hasher.format1_data(path)
            sources.append(Source(source.path, digest, "data", "data", place=source.place))
    return _fingerprint(probe, search, scanner), sources
