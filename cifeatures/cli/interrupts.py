"""Ctrl-C and SIGTERM end a command within a second, whatever it is doing."""

import atexit
import os
import signal
import socket
import sys
import time
from threading import Thread

GRACE_SECONDS = 0.7


class Interrupts:
    """The first signal raises KeyboardInterrupt, so that the command can tidy up.

    Python cannot raise it during a compiled kernel, and drops it inside a compiler's callback.
    So a thread also hears of the signal, and ends the process if it is still there soon after.
    """

    def __init__(self) -> None:
        self.number: int | None = None  # of the first signal
        self._told = False

    def listen(self) -> None:
        self._ear, self._bell = socket.socketpair()
        self._bell.setblocking(False)
        signal.set_wakeup_fd(self._bell.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:  # as it is for a script's background job
                signal.signal(number, self._unwind)
        Thread(target=self._end_by_force, daemon=True).start()
        # Once the libraries have tidied up, freeing their objects one by one only takes time.
        atexit.register(lambda: self._told and os._exit(self.report()))

    def leave_to_the_server(self) -> None:
        signal.set_wakeup_fd(-1)

    def report(self) -> int:
        """Say so, once, and return the exit status that a shell expects."""
        if not self._told:
            self._told = True
            print("Interrupted.", file=sys.stderr, flush=True)
        return 128 + (self.number or signal.SIGINT)

    def _unwind(self, number: int, _: object) -> None:
        for again in (signal.SIGINT, signal.SIGTERM):
            signal.signal(again, lambda *_: None)
        self.number, sys.unraisablehook = number, lambda _: None
        raise KeyboardInterrupt

    def _end_by_force(self) -> None:
        number = self._ear.recv(1)[0]
        time.sleep(GRACE_SECONDS)
        self.number = self.number or number
        try:
            if not self._told and sys.stderr.isatty():
                print(file=sys.stderr)  # past the progress bar
            self.report()
        finally:
            os._exit(128 + self.number)
