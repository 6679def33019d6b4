"""A reverse proxy on loopback, such as a hosting service puts in front of the dashboard."""

import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from tests.browser import PUBLIC_NAME


class Proxy(socketserver.ThreadingTCPServer):
    """It serves `url`. Set `strips` or `host` to make it rewrite the path or the Host header."""

    daemon_threads = True
    request_queue_size = 100

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.folder, self.url = folder, f"http://{PUBLIC_NAME}:{self.server_address[1]}{folder}"
        self.target, self.strips, self.host = None, True, None
        self.is_cut, self.lines = False, set()

    @contextmanager
    def cut(self):
        """As when a laptop sleeps: every connection ends, and no new one gets through."""
        self.is_cut = True
        for line in self.lines.copy():
            _hang_up(line)
        yield
        self.is_cut = False


@contextmanager
def proxy(folder=""):
    with Proxy(folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, head = self.server, b""
        with suppress(OSError):
            while b"\r\n\r\n" not in head:
                if not (more := self.request.recv(65536)):
                    return
                head += more
            folder = proxy.folder.encode()
            if proxy.is_cut or not head.split()[1].startswith(folder + b"/"):
                self.request.sendall(b"HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n")
                return
            if proxy.strips:
                head = head.replace(folder, b"", 1)
            if proxy.host:
                head = re.sub(rb"\r\nHost: [^\r]*", b"\r\nHost: " + proxy.host, head, count=1)
            head = head.replace(b"Connection: keep-alive", b"Connection: close")  # one request each
            with socket.create_connection(("127.0.0.1", urlsplit(proxy.target).port)) as inner:
                proxy.lines.add(inner)
                inner.sendall(head)
                threading.Thread(target=_pour, args=(self.request, inner), daemon=True).start()
                _pour(inner, self.request)
                proxy.lines.discard(inner)


def _pour(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(sink)


def _hang_up(line):
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
