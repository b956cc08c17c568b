"""Adds checks to a spec, and leaves the rest of its text as its author wrote it."""

import re
import tempfile
from collections.abc import Sequence

from ara_cli.errors import AraError
from ara_cli.readers.metrics import for_yaml
from ara_cli.spec.load import load_spec

NO_CHECKS_YET = """
# Until it has checks, this claim is open whatever its notes say.
# checks:
#   - {metric: accuracy, min: 0.9}
"""

_EMPTY_CHECKS = re.compile(r"^checks: *(\[ *\]|null|~)? *(#.*)?\n", re.MULTILINE | re.IGNORECASE)


def with_gates(text: str, gates: Sequence[str], file: str) -> str:
    """`text` has no checks yet."""
    newline = "\r\n" if "\r\n" in text else "\n"
    body = text.replace("\r\n", "\n").replace(NO_CHECKS_YET, "").rstrip("\n") + "\n"
    block = "checks:  # the gates in the results that `ara adopt --scan` found\n"
    block += "".join(f"  - {{metric: {for_yaml(gate)}, equals: true}}\n" for gate in gates)
    body, found = _EMPTY_CHECKS.subn(lambda _: block, body, count=1)
    body = body if found else body + block
    try:
        with tempfile.NamedTemporaryFile() as draft:
            draft.write(body.encode())
            draft.flush()
            claim = load_spec(draft.name, file).claim
    except AraError:
        claim = None
    if claim is None or [check.metric for check in claim.checks] != list(gates):
        raise AraError("checks cannot be added to this spec", "add them yourself, then scan again", file=file)
    return body.replace("\n", newline)
