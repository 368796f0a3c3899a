"""Keeps the values of every frame, and makes an action of them for each object."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain

import bpy

from .armatures import Value
from .stream import Message

LINEAR = 1


@dataclass
class Channel:
    group: str = ""
    frames: "array[float]" = field(default_factory=lambda: array("f"))
    values: "array[float]" = field(default_factory=lambda: array("f"))


class Recording:
    def __init__(self, name: str, scene: bpy.types.Scene) -> None:
        self.name = name
        self.first_frame = scene.frame_current
        self.fps = scene.render.fps / scene.render.fps_base
        self.timecode = ""
        self.seconds = 0.0
        self.last: Message | None = None
        self.channels: dict[str, dict[str, Channel]] = defaultdict(lambda: defaultdict(Channel))

    def advance_to(self, frame: Message) -> None:
        if self.last is None:
            self.timecode = frame.get("timecode", {}).get("text", "")
        else:
            passed = frame["time_s"] - self.last["time_s"]
            if passed <= 0:  # The server started again, or a playback went back.
                passed = max(frame["time_of_day_s"] - self.last["time_of_day_s"], 1 / self.fps)
            self.seconds += passed
        self.last = frame

    def add(self, value: Value) -> None:
        owner, name, numbers = value
        channel = self.channels[owner.id_data.name][owner.path_from_id(name)]
        channel.group = owner.name
        # A quaternion and its negative are one rotation, but curves between them spin.
        before = channel.values[-4:]
        if len(numbers) == 4 and sum(a * b for a, b in zip(before, numbers)) < 0:
            numbers = -numbers
        channel.frames.append(self.first_frame + self.seconds * self.fps)
        channel.values.extend(numbers)

    def make_actions(self) -> None:
        for name, channels in self.channels.items():
            action = bpy.data.actions.new(f"{self.name} {name}")
            action.use_fake_user = True
            action["sinew_timecode"] = self.timecode
            for path, channel in channels.items():
                add_curves(action, path, channel)
            if name in bpy.data.objects:
                bpy.data.objects[name]["sinew_action"] = action


def add_curves(action: bpy.types.Action, path: str, channel: Channel) -> None:
    count = len(channel.frames)
    width = len(channel.values) // count
    for axis in range(width):
        curve = action.fcurves.new(path, index=axis, action_group=channel.group)
        curve.keyframe_points.add(count)
        keys = zip(channel.frames, channel.values[axis::width])
        curve.keyframe_points.foreach_set("co", list(chain.from_iterable(keys)))
        curve.keyframe_points.foreach_set("interpolation", [LINEAR] * count)
        curve.update()
