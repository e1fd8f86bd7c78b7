import gc
import sys


def main() -> None:
    gc.set_threshold(100_000)  # at Python's default, collections add seconds to torch's import
    try:
        from synvec import cli
    except KeyboardInterrupt:  # nothing has begun, so there is nothing to say
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
