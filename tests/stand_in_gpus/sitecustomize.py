"""With this folder in PYTHONPATH, each of joblib's workers has the stand-in GPUs."""

import sys

if any("popen_loky" in argument for argument in sys.orig_argv):
    import cards

    cards.install()
