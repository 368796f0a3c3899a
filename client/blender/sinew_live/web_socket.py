"""The reading half of RFC 6455, as Blender's Python comes with no WebSocket library."""

import base64
import os
import socket
import ssl
import struct
from collections.abc import Iterator
from http.client import HTTPResponse
from urllib.parse import SplitResult

# The server sends something every 5 s.
SILENCE_S = 30
MOST_BYTES = 64 << 20
CLOSE, PING, PONG = 8, 9, 10


class WebSocket:
    def __init__(self, url: SplitResult) -> None:
        secure = url.scheme in ("wss", "https")
        place = (url.hostname, url.port or (443 if secure else 80))
        self.socket = socket.create_connection(place, SILENCE_S)
        if secure:
            self.socket = ssl.create_default_context().wrap_socket(
                self.socket, server_hostname=url.hostname
            )
        self.socket.sendall(
            f"GET {url.path}?{url.query} HTTP/1.1\r\nHost: {url.netloc}\r\nUpgrade: websocket\r\n"
            f"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n".encode()
        )
        self.answer = HTTPResponse(self.socket)
        self.answer.begin()
        if self.answer.status != 101:
            raise ConnectionError(self.answer.read(200).decode(errors="replace").strip())

    def messages(self) -> Iterator[bytes]:
        message = b""
        while True:
            first, size = self.read(2)
            if size >= 126:
                size = int.from_bytes(self.read(2 if size == 126 else 8), "big")
            if len(message) + size > MOST_BYTES:
                raise ConnectionError("a message is over 64 MB")
            payload = self.read(size)
            kind = first & 15
            if kind == CLOSE:
                raise ConnectionError("the server stopped")
            if kind == PING:
                self.pong(payload)
            elif kind != PONG:
                message += payload
                if first & 128:
                    yield message
                    message = b""

    def read(self, size: int) -> bytes:
        data = self.answer.fp.read(size)
        if len(data) < size:
            raise ConnectionError("the connection was lost")
        return data

    def pong(self, payload: bytes) -> None:
        mask = os.urandom(4)
        masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload))
        self.socket.sendall(struct.pack("BB", 128 | PONG, 128 | len(payload)) + mask + masked)

    def close(self) -> None:
        self.answer.close()
        self.socket.close()
