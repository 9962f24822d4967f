"""Analyse documents in other processes, so that a long run uses every core.

These are plain child processes on pipes. Unlike those of `multiprocessing` they never run the caller's main
module again, and they end when their parent does, however it dies.
"""

import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.machine import cores
from clsearch.text.analysis import Analysis
from clsearch.text.analyzer import analyse_document

ALONE_CHARACTERS = 4_000_000
"""So much text is analysed in the calling process, since a worker takes seconds to learn the common words."""

_MOST_WORKERS = 7  # the process that stores their work cannot keep more of them busy
# Enough to keep the workers busy while a batch is committed.
_CHUNKS_AHEAD, _CHARACTERS_AHEAD = 40, 20_000_000
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"

Analysed = list[tuple[Document, Analysis]]


def analyse_chunks(chunks: Iterable[list[Document]], default: str) -> Generator[Analysed]:
    """Each chunk's documents with their analyses, in order. It may read ahead."""
    stream, characters, count = iter(chunks), 0, min(cores() - 1, _MOST_WORKERS)
    for chunk in stream:
        yield [(document, analyse_document(document, default)) for document in chunk]
        characters += _characters(chunk)
        if characters > ALONE_CHARACTERS and count and sys.executable:
            yield from _in_workers(stream, default, count)


def _in_workers(chunks: Iterator[list[Document]], default: str, count: int) -> Iterator[Analysed]:
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def ask(chunk: list[Document]) -> Analysed:
        worker = idle.get()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((chunk, default), worker.stdin)
            worker.stdin.flush()
            return list(zip(chunk, pickle.load(worker.stdout), strict=True))
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ClsearchError(
                "a process that analysed text has died; is there too little memory?"
            ) from error
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(count))
        for _ in range(count):
            idle.put(_start(stack))
        pending: deque[tuple[Future[Analysed], int]] = deque()
        for chunk in chunks:
            pending.append((threads.submit(ask, chunk), _characters(chunk)))
            while len(pending) > count and (
                len(pending) > _CHUNKS_AHEAD or sum(size for _, size in pending) > _CHARACTERS_AHEAD
            ):
                yield pending.popleft()[0].result()
        while pending:
            yield pending.popleft()[0].result()


def _characters(chunk: list[Document]) -> int:
    return sum(len(document.text) for document in chunk)


def _start(stack: ExitStack) -> "subprocess.Popen[bytes]":
    """In a session of its own, where Ctrl-C does not reach it."""
    command = [sys.executable, "-P", "-c", _PROGRAM, *sys.path]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
    stack.enter_context(suppress(BrokenPipeError))
    stack.enter_context(worker)
    stack.callback(worker.kill)
    return worker


def _serve() -> None:
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(1, "wb", closefd=False) as answers:
        while True:
            chunk, default = pickle.load(sys.stdin.buffer)
            pickle.dump([analyse_document(document, default) for document in chunk], answers)
            answers.flush()
