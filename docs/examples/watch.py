"""Usage: watch.py ws://HOST:PORT/v1/watch[?token=...]. Prints how high each actor's hips are."""

import asyncio
import json
import sys

from websockets.client import WebSocketClientProtocol, connect
from websockets.exceptions import ConnectionClosed


async def follow(socket: WebSocketClientProtocol) -> None:
    names: dict[int, str] = {}
    async for message in socket:
        update = json.loads(message)
        if "scene" in update:
            names = {actor["id"]: actor["name"] for actor in update["scene"]["actors"]}
        for actor in update.get("frame", {}).get("actors", []):
            if "pose" in actor:
                print(f"{names[actor['id']]}: hips at {actor['pose']['root_position']['y']:.2f} m")


async def watch(url: str) -> None:
    url += ("&" if "?" in url else "?") + "format=json&rate=10&markers=false"
    while True:
        try:
            # Frames that wait in the library grow old; the server would skip to the newest.
            async with connect(url, max_queue=1) as socket:
                await follow(socket)
        except (OSError, ConnectionClosed) as error:
            print(f"{error}; trying again", file=sys.stderr)
        await asyncio.sleep(1)


asyncio.run(watch(sys.argv[1]))
