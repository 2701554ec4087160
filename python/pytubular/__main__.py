"""The command `tubular`, as the package installs it."""

import os
import sys

from ._program import program


def main() -> None:
    os.execv(program(), ["tubular", *sys.argv[1:]])


if __name__ == "__main__":
    main()
