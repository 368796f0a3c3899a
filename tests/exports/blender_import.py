"""Usage: blender --background --python blender_import.py -- JOBS.json RESULTS.json

Imports GLB, FBX and BVH files and plays each one's last clip. See importers.hpp for both files'
contents.
"""

import json
import struct
import sys
import tempfile
import traceback
from pathlib import Path

import bpy
import numpy
from io_anim_bvh import import_bvh

# Debian's Blender 3.4 is older than its NumPy and its Python.
numpy.bool = bool
import_bvh.open = lambda path, mode: open(path, mode.replace("U", ""))


def import_last_clip(path):
    """Blender plays a GLB's first clip, and takes long over each, so the others are left out."""
    data = Path(path).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20:20 + length])
    document["animations"] = document["animations"][-1:]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I", len(text)) + b"JSON" + text + data[20 + length:]
    with tempfile.NamedTemporaryFile(suffix=".glb") as file:
        file.write(data[:8] + struct.pack("<I", 12 + len(chunks)) + chunks)
        file.flush()
        bpy.ops.import_scene.gltf(filepath=file.name)


def import_file(path):
    """Into an empty scene, with time 0 on frame 0."""
    data = bpy.data
    kinds = (data.objects, data.meshes, data.armatures, data.actions, data.materials, data.images)
    data.batch_remove([block for kind in kinds for block in kind])
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    elif path.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path, global_scale=0.01, update_scene_fps=True)
        for curve in (curve for action in data.actions for curve in action.fcurves):
            for key in curve.keyframe_points:
                key.co.x -= 1
    else:
        import_last_clip(path)


def go_to(time_s):
    scene = bpy.context.scene
    frame = round(time_s * scene.render.fps / scene.render.fps_base, 3)
    scene.frame_set(int(frame), subframe=frame % 1)


def y_up(point):
    return [float(point[0]), float(point[2]), -float(point[1])]


def joint_places():
    objects = bpy.context.scene.objects
    places = {each.name: each.matrix_world.translation for each in objects}
    for armature in (each for each in objects if each.type == "ARMATURE"):
        places |= {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
    return places


def meshes():
    return [each for each in bpy.context.scene.objects if each.type == "MESH"]


def vertices():
    """Of all meshes as they are posed, in Blender's world."""
    parts = [numpy.empty((0, 3))]
    for each in meshes():
        posed = each.evaluated_get(bpy.context.evaluated_depsgraph_get())
        local = numpy.empty(3 * len(posed.data.vertices))
        posed.data.vertices.foreach_get("co", local)
        matrix = numpy.array(posed.matrix_world)
        parts.append(local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return numpy.concatenate(parts)


def pose_at(time_s, joints, has_bounds):
    go_to(time_s)
    places = joint_places()
    points = vertices()[:, [0, 2, 1]] * [1, 1, -1] if has_bounds else []
    return {
        "joints": {name: y_up(places[name]) for name in joints if name in places},
        "bounds": [points.min(0).tolist(), points.max(0).tolist()] if len(points) else [],
    }


def play(job):
    try:
        import_file(job["path"])
        has_bounds = job.get("bounds", True)
        for each in meshes():
            each.hide_viewport = each.hide_viewport or not has_bounds
        return {
            "poses": [pose_at(time_s, job["joints"], has_bounds) for time_s in job["times"]],
            "meshes": len(meshes()),
            "images": sum(image.size[0] > 0 for image in bpy.data.images),
        }
    except Exception:
        return {"error": traceback.format_exc()}


if __name__ == "__main__":
    jobs, results = map(Path, sys.argv[-2:])
    results.write_text(json.dumps([play(job) for job in json.loads(jobs.read_text())]))
