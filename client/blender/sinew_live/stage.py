"""The objects that follow the stream's actors and props."""

from collections.abc import Iterator

import bpy

from .armatures import Driver, Value, make_armature, rotation_of, vector_of
from .recording import Recording
from .stream import Message, Stream


def follower_of(name: str) -> bpy.types.Object | None:
    """An object that was told to follow that name comes before one that has it."""
    objects = bpy.context.scene.objects
    return next((one for one in objects if one.sinew_follows == name), objects.get(name))


def set_aside_action(follower: bpy.types.Object) -> None:
    """It would overrule the live pose."""
    data = follower.animation_data
    if data and data.action:
        data.action.use_fake_user = True
        follower["sinew_action"] = data.action
        data.action = None


class Stage:
    def __init__(self, address: str) -> None:
        self.stream = Stream(address)
        self.scene: Message = {"actors": [], "props": []}
        self.drivers: dict[tuple[str, str], Driver] = {}
        self.recording: Recording | None = None
        # The take that the server is recording.
        self.take = ""
        self.timecode = ""
        self.warnings: dict[str, str] = {}

    def update(self) -> None:
        updates = [self.stream.updates.popleft() for _ in range(len(self.stream.updates))]
        newest = next((one for one in reversed(updates) if "frame" in one), None)
        for update in updates:
            if "scene" in update:
                self.scene = update["scene"]
                self.drivers.clear()
            elif "status" in update:
                self.follow_take(update["status"]["recording"])
            elif update is newest or (self.recording and "frame" in update):
                self.show(update["frame"])

    def follow_take(self, take: str) -> None:
        if take != self.take and bpy.context.scene.sinew_record_takes:
            self.record(take)
        self.take = take

    def record(self, name: str) -> None:
        """Ends the recording, and begins another unless the name is empty."""
        if self.recording:
            self.recording.make_actions()
        self.recording = Recording(name, bpy.context.scene) if name else None

    def close(self) -> None:
        self.stream.stopped.set()
        self.record("")
        for one in bpy.context.scene.objects:
            if action := one.pop("sinew_action", None):
                one.animation_data_create().action = action

    def show(self, frame: Message) -> None:
        self.timecode = frame.get("timecode", {}).get("text", "")
        if self.recording:
            self.recording.advance_to(frame)
        for value in [*self.actor_values(frame), *self.prop_values(frame)]:
            setattr(*value)
            if self.recording:
                self.recording.add(value)

    def actor_values(self, frame: Message) -> Iterator[Value]:
        poses = {actor["id"]: actor.get("character_pose") for actor in frame["actors"]}
        for actor in self.scene["actors"]:
            if not poses.get(actor["id"]):
                continue
            name, joints = actor["name"], actor["character"]["skeleton"]["joints"]
            armature = follower_of(name)
            if not armature or armature.type != "ARMATURE":
                armature = make_armature(name, joints)
                armature.sinew_follows = name
            if (name, armature.name) not in self.drivers:
                set_aside_action(armature)
                self.drivers[name, armature.name] = Driver(armature, joints)
            driver = self.drivers[name, armature.name]
            self.warnings.pop(name, None)
            if 2 * len(driver.joint_of) < len(joints):
                character = actor["character"]["name"]
                self.warnings[name] = f"{armature.name} does not have the bones of {character}"
            yield from driver.values(armature, poses[actor["id"]])

    def prop_values(self, frame: Message) -> Iterator[Value]:
        names = {prop["id"]: prop["name"] for prop in self.scene["props"]}
        for prop in frame["props"]:
            name = names[prop["id"]]
            follower = follower_of(name)
            if not follower:
                follower = bpy.data.objects.new(name, None)
                follower.sinew_follows = name
                follower.empty_display_size = 0.2
                bpy.context.scene.collection.objects.link(follower)
            set_aside_action(follower)
            follower.rotation_mode = "QUATERNION"
            scale = self.scene["character_scale"] or 1
            yield follower, "location", vector_of(prop["position"]) * scale
            yield follower, "rotation_quaternion", rotation_of(prop["rotation"])
