import sys


def main() -> None:
    try:
        from synvec import cli
    except KeyboardInterrupt:  # nothing has begun, so there is nothing to say
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
