import os
import shutil
import subprocess

import pytest


def program(*names):
    """The first that is installed. Under CI, a missing one fails the test."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")
    return found


def text_of_pdf(path):
    done = subprocess.run([program("pdftotext"), "-layout", path, "-"], capture_output=True, check=True)
    return " ".join(done.stdout.decode().split())


def page_of(project, file, *words, code=0):
    """Writes the HTML report, and returns its address."""
    project.ara("report", *words, "-o", file, code=code)
    return file.as_uri()
