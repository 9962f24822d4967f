"""Time a process, and watch its memory."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Timed:
    seconds: float
    gigabytes: float
    """The peak resident memory of the process and its children together, mapped files included."""
    out: str


def run(*command):
    began, peak, ended = time.perf_counter(), 0, threading.Event()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def watch():
        nonlocal peak
        while not ended.wait(0.2):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))

    threading.Thread(target=watch, daemon=True).start()
    out, errors = process.communicate()
    ended.set()
    if process.returncode:
        sys.exit(errors)
    return Timed(time.perf_counter() - began, peak / 1e9, out)


def clsearch(*arguments):
    return run(sys.executable, "-m", "clsearch", *arguments)


def seconds(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began
