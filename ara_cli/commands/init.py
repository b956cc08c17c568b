"""`ara init`."""

import os

from ara_cli.ledger import layout
from ara_cli.ledger.hooks import shield_from_hooks
from ara_cli.project.entry import CLAIMS
from ara_cli.project.start import Note, add_every_bundled_claim, make_project


def init(start: str, example: bool, note: Note) -> str:
    existed = os.path.isdir(f"{start}/{CLAIMS}")
    root = make_project(start)
    note("this is a project already" if existed else f"started a project: {CLAIMS}/ and {layout.EVIDENCE}/")
    for line in shield_from_hooks(root):
        note(line)
    if example:
        add_every_bundled_claim(root, note)
    note("next:  ara run S1-KERNEL-MIRROR-C01" if example else 'next:  ara new ID --command "..."')
    return root
