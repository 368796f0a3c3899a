"""Prints how long ezc3d's C++ reader takes for a frame of a C3D file, at best of five."""

import importlib
import json
import sys
import time


def main(path: str) -> None:
    reader = importlib.import_module("ezc3d.ezc3d")
    seconds = []
    for _ in range(5):
        started = time.process_time()
        take = reader.c3d(path)
        seconds.append(time.process_time() - started)
        frames = take.header().nbFrames()
        del take
    print(json.dumps({"us_per_frame": 1e6 * min(seconds) / frames}))


if __name__ == "__main__":
    main(sys.argv[1])
