"""The `ara` command."""

import gc
import sys


def main() -> None:
    if sys.platform == "win32":
        print("ara needs Linux or macOS; on Windows, run it inside WSL", file=sys.stderr)
        sys.exit(2)
    # Start-up makes many objects and little garbage. Collecting less, and not at exit, saves a tenth of it.
    gc.set_threshold(200_000, 20, 20)
    from ara_cli.cli.main import run_command

    try:
        run_command()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
