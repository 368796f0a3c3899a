"""In Blender: -- ADD_ON ADDRESS RESULT [CHARACTER ACTOR]. Follows until a take has been recorded.

The result has, for each object, its actions' names and where it and its bones are on some frames.
"""

import json
import sys
import time
from pathlib import Path

import bpy

add_on, address, result, *imported = sys.argv[sys.argv.index("--") + 1:]
bpy.ops.preferences.addon_install(filepath=add_on)
bpy.ops.preferences.addon_enable(module="sinew_live")
live = sys.modules["sinew_live"]
scene = bpy.context.scene
scene.render.fps = 120
scene.frame_current = 0
if imported:
    bpy.ops.import_scene.fbx(filepath=imported[0], use_anim=False)
    next(one for one in scene.objects if one.type == "ARMATURE").sinew_follows = imported[1]

bpy.context.window_manager.sinew_address = address
bpy.ops.sinew.connect()
told = False
deadline = time.monotonic() + 100
while not bpy.data.actions and time.monotonic() < deadline:
    live.tick()
    if live.stage.timecode and not told:
        told = True
        print("following", file=sys.stderr, flush=True)
    time.sleep(0.1)
bpy.ops.sinew.connect()


def in_stream(point):
    return [point.x, point.z, -point.y]


found = {}
for one in scene.objects:
    if not one.sinew_follows:
        continue
    action = one.animation_data.action
    frames = [round(key.co.x) for key in action.fcurves[0].keyframe_points]
    samples = []
    for frame in frames[::20]:
        scene.frame_set(frame)
        bones = one.pose.bones if one.pose else []
        places = {bone.name: in_stream(one.matrix_world @ bone.head) for bone in bones}
        places[""] = in_stream(one.matrix_world.translation)
        samples.append({"frame": frame, "places": places})
    found[one.sinew_follows] = {
        "action": action.name, "timecode": action["sinew_timecode"], "samples": samples
    }
Path(result).write_text(json.dumps(found))
