import atexit
import gc
import sys


def main() -> None:
    gc.set_threshold(100_000)  # at Python's default, collections add seconds to torch's import
    atexit.register(_collect_for_the_last_time)
    try:
        from synvec import cli
    except KeyboardInterrupt:  # nothing has begun, so there is nothing to say
        sys.exit(130)
    cli.main()


def _collect_for_the_last_time() -> None:
    gc.collect()  # which closes any file that the job left open
    gc.freeze()  # or Python's exit would spend seconds collecting torch's objects


if __name__ == "__main__":
    main()
