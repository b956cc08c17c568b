"""These tests need the environment that `make frameworks` builds, and are collected only there."""

import os

collect_ignore_glob = [] if os.environ.get("ARA_FRAMEWORKS") else ["*"]
