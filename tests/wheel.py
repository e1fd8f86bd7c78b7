"""The package as users get it: built into a wheel, and run by a new interpreter."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from filelock import FileLock

_REPOSITORY = Path(__file__).parents[1]


class Wheel:
    def __init__(self, folder):
        build = [sys.executable, "-m", "hatchling", "build", "-d", str(folder), "-t", "wheel"]
        self.site = folder / "site"
        with FileLock(folder.with_suffix(".lock")):
            if not self.site.exists():
                subprocess.run(build, cwd=_REPOSITORY, check=True, capture_output=True)
                zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(self.site)
        self.variables = {"PYTHONPATH": str(self.site)}  # which comes before an editable install

    def start(self, *arguments, cwd, **variables):
        return subprocess.Popen(
            [sys.executable, "-m", "synvec", *arguments],
            cwd=cwd,
            env=os.environ | self.variables | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
