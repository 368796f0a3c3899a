"""The add-on's buttons and panel."""

import bpy

from .stage import Stage

bl_info = {
    "name": "Sinew Live",
    "description": "Drives armatures and props from a Sinew server, and records actions",
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Sinew",
    "category": "Animation",
}

stage: Stage | None = None


def tick() -> float | None:
    if not stage:
        return None
    stage.update()
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
    return 1 / 60


def disconnect() -> None:
    global stage
    if stage:
        stage.close()
    stage = None


class Connect(bpy.types.Operator):
    """Follow the server, or stop following it"""

    bl_idname = "sinew.connect"
    bl_label = "Connect"

    def execute(self, context: bpy.types.Context) -> set[str]:
        global stage
        if stage:
            disconnect()
            return {"FINISHED"}
        try:
            stage = Stage(context.window_manager.sinew_address)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if not bpy.app.timers.is_registered(tick):
            bpy.app.timers.register(tick, persistent=True)
        return {"FINISHED"}


class Record(bpy.types.Operator):
    """Record into a new action for each object, from the current frame; or stop"""

    bl_idname = "sinew.record"
    bl_label = "Record"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return stage is not None

    def execute(self, _context: bpy.types.Context) -> set[str]:
        if stage:
            stage.update()
            stage.record("" if stage.recording else "Sinew")
        return {"FINISHED"}


class Panel(bpy.types.Panel):
    bl_idname = "VIEW3D_PT_sinew"
    bl_label = "Sinew Live"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sinew"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.prop(context.window_manager, "sinew_address")
        layout.operator(Connect.bl_idname, text="Disconnect" if stage else "Connect")
        layout.prop(context.scene, "sinew_record_takes")
        if context.object:
            layout.prop(context.object, "sinew_follows")
        if not stage:
            return
        layout.operator(Record.bl_idname, text="Stop" if stage.recording else "Record", icon="REC")
        layout.label(text=stage.timecode)
        for one in stage.scene["actors"] + stage.scene["props"]:
            layout.label(text=one["name"], icon="DOT")
        for warning in filter(None, [stage.stream.trouble, *stage.warnings.values()]):
            layout.label(text=warning, icon="ERROR")


CLASSES = (Connect, Record, Panel)


def register() -> None:
    # Not in the scene, as an address can hold a token, and .blend files are passed on.
    bpy.types.WindowManager.sinew_address = bpy.props.StringProperty(
        name="Server", default="127.0.0.1:7420", description="HOST:PORT, a URL or a link"
    )
    bpy.types.Scene.sinew_record_takes = bpy.props.BoolProperty(
        name="Record with the stage", default=True
    )
    bpy.types.Object.sinew_follows = bpy.props.StringProperty(
        name="Follows", description="The actor or prop that this object follows"
    )
    for one in CLASSES:
        bpy.utils.register_class(one)


def unregister() -> None:
    disconnect()
    for one in CLASSES:
        bpy.utils.unregister_class(one)
    del bpy.types.WindowManager.sinew_address
    del bpy.types.Scene.sinew_record_takes
    del bpy.types.Object.sinew_follows
