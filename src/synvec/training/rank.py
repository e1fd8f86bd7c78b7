"""One rank's process, as `run_on_ranks` starts it: `python -m synvec.training.rank FOLDER`.

The folder holds the work to do, and receives the error that the rank ends with.
"""

import os
import pickle
import signal
import sys
import threading
import traceback
from pathlib import Path

from synvec.errors import SynvecError, described
from synvec.threads import end_with


def main(folder: Path) -> int:
    for number in (signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)  # SLURM warns every process; the launcher acts on it
    threading.Thread(target=end_with, args=[os.getppid()], daemon=True).start()
    error_file = folder / f"{os.environ['RANK']}.error"
    try:
        work = pickle.loads((folder / "work").read_bytes())
        work()
    except KeyboardInterrupt:
        pass
    except (SynvecError, SystemExit) as error:
        error_file.write_bytes(pickle.dumps(error))
    except Exception as error:
        traceback.print_exception(error)
        error_file.write_bytes(pickle.dumps(SynvecError(described(error))))
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
