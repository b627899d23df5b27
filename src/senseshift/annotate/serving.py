"""Runs the page's server on loopback, and opens the page."""

import html
import os
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from senseshift.errors import InputError

HOST = "127.0.0.1"
_PORTS = range(8700, 8800)


def listen(port: int | None) -> socket.socket:
    """Return a socket that listens on loopback, at this port or else at the first free one."""
    for number in [port] if port else _PORTS:
        with suppress(OSError):
            listener = socket.create_server((HOST, number))
            # Otherwise each answer's body waits 40 ms for its headers to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Port {port or _PORTS[0]} is not free. Choose another with port=NUMBER.")


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[threading.Thread]:
    """Serve an application for the time of the block, and yield the server's thread.

    The main thread stays free for the encoder, which Ctrl-C can stop only there.
    """
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        # The classifier's matrices are small, and a second thread only makes its time less even.
        with threadpool_limits(1, "blas"):
            yield thread
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def opened_in_browser(link: str) -> Iterator[None]:
    """Open a link in the browser, if a person at a desktop typed the command."""
    has_desktop = sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    with tempfile.TemporaryDirectory() as folder:
        if has_desktop and sys.stdout.isatty():
            # Other users can list the browser's command line, so the link's secret goes through a private file.
            file = Path(folder, "senseshift.html")
            file.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(link)}">', encoding="utf-8")
            threading.Thread(target=webbrowser.open, args=(file.as_uri(),), daemon=True).start()
        yield
