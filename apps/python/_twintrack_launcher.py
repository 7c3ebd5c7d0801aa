"""Starts the command for the script that pip puts on the path. Outside the package, it need not wait for numpy."""

import importlib.util
import os
import signal
import sys


def command_path() -> str:
    """The program that is installed with the package."""
    package = importlib.util.find_spec("twintrack")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("the package twintrack is not installed")
    return os.path.join(os.path.dirname(package.origin), "bin", "twintrack")


def main() -> None:
    """Replaces this process, so that signals and MPI launchers reach the command itself."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command_path(), ["twintrack", *sys.argv[1:]])
