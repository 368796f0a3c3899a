"""Poses an armature as a character of the stream, whichever way its bones point."""

import math
import re
from collections.abc import Iterator
from typing import Any

import bpy
from mathutils import Matrix, Quaternion, Vector

from .stream import Message

# The owner of a property, its name and its value.
Value = tuple[Any, str, Any]
RADIANS_PER_UNIT = math.radians(0.01)


# The stream has Y up, and Blender Z.
def vector_of(v: Message) -> Vector:
    return Vector((v["x"], -v["z"], v["y"]))


def rotation_of(q: Message) -> Quaternion:
    return Quaternion((q["w"], *vector_of(q)))


def plain(name: str) -> str:
    """Importers change namespaces, case and punctuation."""
    return re.sub(r"[\W_]", "", name.rpartition(":")[2].casefold())


def places_at_rest(joints: list[Message]) -> list[Vector]:
    places: list[Vector] = []
    for joint in joints:
        above = places[joint["parent"]] if joint["parent"] >= 0 else Vector()
        places.append(above + vector_of(joint["offset"]))
    return places


def make_armature(name: str, joints: list[Message]) -> bpy.types.Object:
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    layer = bpy.context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    places = places_at_rest(joints)
    bones = [armature.data.edit_bones.new(joint["name"]) for joint in joints]
    for index, (joint, bone) in enumerate(zip(joints, bones)):
        ends = [vector_of(child["offset"]) for child in joints if child["parent"] == index]
        along = sum(ends, Vector()) / len(ends) if ends else Vector()
        if not ends and "tip" in joint:
            along = vector_of(joint["tip"])
        bone.head = places[index]
        # Blender deletes a bone that has no length.
        bone.tail = places[index] + (along if along.length > 0.01 else Vector((0, 0, 0.05)))
        bone.parent = bones[joint["parent"]] if joint["parent"] >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


class Driver:
    """Each bone turns from its rest as the joint of its name does, in the armature's parent."""

    def __init__(self, armature: bpy.types.Object, joints: list[Message]) -> None:
        self.joints = joints
        self.rest = places_at_rest(joints)
        self.offsets = [vector_of(joint["offset"]) for joint in joints]
        index_of = {plain(joint["name"]): index for index, joint in enumerate(joints)}
        index_of.update((joint["name"], index) for index, joint in enumerate(joints))
        self.joint_of: dict[str, int] = {}
        for bone in armature.pose.bones:
            index = index_of.get(bone.name, index_of.get(plain(bone.name)))
            if index is not None:
                self.joint_of[bone.name] = index
                bone.rotation_mode = "QUATERNION"
        # The joints that travel, and do not only turn.
        self.travelling = {
            self.joint_of[bone.name]
            for bone in armature.pose.bones
            if bone.name in self.joint_of
            and not any(above.name in self.joint_of for above in bone.parent_recursive)
        }

    def in_world(self, pose: Message) -> list[tuple[Vector, Quaternion]]:
        shifts = {shift["joint"]: vector_of(shift["by"]) for shift in pose["shifts"]}
        self.travelling.update(shifts)
        posed: list[tuple[Vector, Quaternion]] = []
        for index, joint in enumerate(self.joints):
            x, y, z = pose["rotations"][3 * index:3 * index + 3]
            turn = Quaternion(Vector((x, -z, y)) * RADIANS_PER_UNIT)
            if joint["parent"] < 0:
                posed.append((vector_of(pose["root_position"]), turn))
                continue
            place, above = posed[joint["parent"]]
            offset = self.offsets[index] + shifts.get(index, Vector())
            posed.append((place + above @ offset, above @ turn))
        return posed

    def values(self, armature: bpy.types.Object, pose: Message) -> Iterator[Value]:
        posed = self.in_world(pose)
        inward = armature.matrix_basis.inverted_safe()
        axes = inward.to_quaternion()
        waiting = [(bone, Matrix()) for bone in armature.pose.bones if not bone.parent]
        while waiting:
            bone, moved_above = waiting.pop()
            rest = bone.bone.matrix_local
            matrix = moved_above @ rest
            index = self.joint_of.get(bone.name)
            if index is not None:
                place, turn = posed[index]
                head = matrix.translation
                if index in self.travelling:
                    head = rest.translation + inward.to_3x3() @ (place - self.rest[index])
                turned = axes @ turn @ axes.inverted() @ rest.to_quaternion()
                wanted = Matrix.LocRotScale(head, turned, None)
                own = matrix.inverted() @ wanted
                yield bone, "rotation_quaternion", own.to_quaternion()
                if index in self.travelling:
                    yield bone, "location", own.to_translation()
                matrix = wanted
            moved = matrix @ rest.inverted()
            waiting.extend((child, moved) for child in bone.children)
