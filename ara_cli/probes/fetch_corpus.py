"""Fetches the parallel text for the experiments on real language: `python -m ara_cli.probes.fetch_corpus`.

It is the German-English part of Reinhard Rapp's COMTRANS sample, as NLTK's data distributes it.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGE = "nltk_data=2022.05.27"
IN_PACKAGE = "lib/nltk_data/corpora/comtrans/alignment-de-en.txt"
SHA256 = "7d679f5278788ad8ba75d51df7e9c0ae47cd2ec0e36e70aa8c4dbb1ffbbb30e0"
CORPUS = Path("corpus/comtrans-de-en.txt")


def is_pinned(file: Path) -> bool:
    return hashlib.sha256(file.read_bytes()).hexdigest() == SHA256


def download(scratch: Path) -> Path:
    if not shutil.which("micromamba"):
        sys.exit(f"micromamba is not installed; install it, or copy {IN_PACKAGE} of {PACKAGE} to {CORPUS}")
    print(f"fetching {PACKAGE} from conda-forge: 500 MB, and 4 GB in {scratch} while it is unpacked")
    command = [
        "micromamba", "create", "--yes", "--quiet", "--no-deps",
        "--root-prefix", str(scratch / "root"), "--prefix", str(scratch / "data"),
        "--override-channels", "--channel", "conda-forge", PACKAGE,
    ]  # fmt: skip
    if subprocess.run(command).returncode:
        sys.exit(f"micromamba could not fetch {PACKAGE}; its own message is above")
    return scratch / "data" / IN_PACKAGE


def main() -> None:
    if not CORPUS.exists():
        CORPUS.parent.mkdir(exist_ok=True)
        # Beside its destination, so that the file arrives whole or not at all.
        with tempfile.TemporaryDirectory(dir=CORPUS.parent.resolve()) as scratch:
            fetched = download(Path(scratch))
            if not is_pinned(fetched):
                sys.exit(f"{PACKAGE} does not hold the pinned text, whose SHA-256 is {SHA256}")
            fetched.replace(CORPUS)
    if not is_pinned(CORPUS):
        sys.exit(f"{CORPUS} is not the pinned text; move it away, and fetch again")
    print(f"{CORPUS} is the pinned text")


if __name__ == "__main__":
    main()
