"""Reads /v1/watch on a thread of its own, so that Blender never waits for the network."""

import json
import threading
from collections import deque
from contextlib import closing
from http.client import HTTPException
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from .web_socket import WebSocket

Message = dict[str, Any]
# Ten minutes at 120 Hz, for when a render or a dialog holds Blender up.
MOST_WAITING = 72_000


def watch_url(address: str) -> SplitResult:
    """From HOST:PORT, a URL, or a link with its token."""
    address = address.strip()
    url = urlsplit(address if "://" in address else f"ws://{address}")
    if not url.hostname or url.port == 0:
        raise ValueError(f"'{address}' is not an address such as 127.0.0.1:7420")
    query = dict(parse_qsl(url.query), format="json", markers="false")
    path = url.path.removesuffix("/v1/watch").rstrip("/") + "/v1/watch"
    return url._replace(path=path, query=urlencode(query))


class Stream:
    def __init__(self, address: str) -> None:
        self.url = watch_url(address)
        self.updates: deque[Message] = deque()
        # Empty while connected.
        self.trouble = "connecting"
        self.stopped = threading.Event()
        threading.Thread(target=self.run, daemon=True).start()

    def run(self) -> None:
        while not self.stopped.is_set():
            try:
                self.follow()
            except (OSError, HTTPException, ValueError) as error:
                self.trouble = str(error)
            self.updates.append({"status": {"recording": ""}})
            self.stopped.wait(0.5)

    def follow(self) -> None:
        with closing(WebSocket(self.url)) as socket:
            self.trouble = ""
            for text in socket.messages():
                if self.stopped.is_set():
                    return
                update = json.loads(text)
                if "frame" not in update or len(self.updates) < MOST_WAITING:
                    self.updates.append(update)
