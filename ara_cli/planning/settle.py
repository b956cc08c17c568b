"""Files the local trials that finished with nobody watching, so that no status lags behind them."""

from ara_cli.ledger import layout
from ara_cli.project.entry import require_root
from ara_cli.project.index import Project


def settled_project(start: str, cached: bool = True) -> Project:
    root = require_root(start)
    if layout.batch_folders(root):
        from ara_cli.runner.pending import settle_local  # a cached `ara status` seldom needs the runner

        settle_local(root)
    return Project(root, cached)
