"""Runs a page of the manual as it is written: `python -m tests.manual docs/PAGE.md FOLDER`."""

import os
import re
import subprocess
import sys
from pathlib import Path

_BLOCK = re.compile(
    r"(?:Save this as `([^`]+)`[^`]*(?:`[^`\n]+`[^`]*)*)?^```(\w*)\n(.*?)^```", re.M | re.S
)


def follow(page, folder, **variables):
    """What each block of commands printed. A block that the page says to save is saved."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {
        "cwd": folder,
        "env": os.environ | {"PATH": path} | variables,
        "stdin": subprocess.DEVNULL,
    }
    for name, language, text in _BLOCK.findall(page.read_text("utf-8")):
        if name:
            (folder / name).write_text(text, "utf-8")
        elif not language:
            done = subprocess.run(["bash", "-ec", text], capture_output=True, text=True, **options)
            assert done.returncode == 0, text + done.stdout + done.stderr
            yield done.stdout


if __name__ == "__main__":
    for printed in follow(*map(Path, sys.argv[1:])):
        print(printed)
