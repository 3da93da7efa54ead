"""The program of a worker process: pickled calls in, their outcomes out, until its parent is gone."""

import os
import pickle
import signal
import sys

from wuti.batch.parallel import tune_process

READY = b"wuti is ready\n"
"""What comes before this was printed as Python started, and is no answer."""


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to handle.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for an answer.
    tune_process()
    answers.write(READY)
    while True:
        answers.flush()
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer: tuple[object, Exception | None] = function(*arguments), None
        except Exception as error:
            answer = None, error
        answers.write(pickle.dumps(answer))


if __name__ == "__main__":
    serve()
