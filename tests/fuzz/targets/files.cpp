#include <regex>

#include "formats/actor_file.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "formats/character/bones/bone_file.hpp"
#include "formats/character/bones/profile.hpp"
#include "formats/character/character_file.hpp"
#include "formats/corrections/contact_edits.hpp"
#include "formats/corrections/corrections.hpp"
#include "formats/corrections/take_setup.hpp"
#include "formats/effects_file.hpp"
#include "formats/fbx/document.hpp"
#include "formats/media/media_list.hpp"
#include "formats/prop_file.hpp"
#include "formats/tables/motive_bones.hpp"
#include "formats/tables/shot_list.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "formats/template_file.hpp"
#include "formats/text/toml_file.hpp"
#include "pipeline/batch/delivery_file.hpp"
#include "pipeline/edit/film.hpp"
#include "server/access/tokens.hpp"
#include "server/shoot/shoot_memory.hpp"
#include "sim/characters.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/support/kept.hpp"
#include "tests/support/marker_tables.hpp"
#include "tests/support/motive_bones.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using Path = const std::filesystem::path&;

struct FileKind {
  std::string name;
  std::function<void(Path)> read;
  std::vector<std::string> samples;
};

// An input's first byte picks the kind, and the rest is the file.
FuzzTarget target_for(const std::vector<FileKind>& kinds) {
  FuzzTarget target;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    for (const std::string& sample : kinds[kind].samples)
      target.seeds.push_back(static_cast<char>(kind) + sample);
  }
  target.accepts = [kinds, scratch = std::make_shared<Scratch>()](const std::string& bytes) {
    if (bytes.empty()) return false;
    const FileKind& kind = kinds[static_cast<unsigned char>(bytes[0]) % kinds.size()];
    try {
      kind.read(scratch->write(kind.name, bytes.substr(1)));
      return true;
    } catch (const FileError& error) {
      insist(std::string_view(error.what()).starts_with(scratch->path().string()),
             std::string("no file is named in: ") + error.what());
      return false;
    }
  };
  return target;
}

std::string written(const std::string& name, const std::function<void(Path)>& write) {
  const Scratch scratch;
  write(scratch / name);
  return contents(scratch / name);
}

// What was written must be read, so a refusal of it is a fault.
template <class Read>
auto read_again(Read read) {
  try {
    return read();
  } catch (const FileError& error) {
    throw std::logic_error(std::string("what was written is refused: ") + error.what());
  }
}

void pass_markers(Path path) {
  const MarkerFile file = read_marker_file(path);
  const MarkerTake& take = file.take;
  insist(std::isfinite(take.rate) && take.rate > 0, "the rate is no rate");
  insist(take.samples.size() == take.frame_count * take.names.size(), "samples are missing");
  for (const Sample& sample : take.samples) insist(!sample || sample->allFinite(), "no point");
  // A few rows may stand for millions of empty frames or thousands of points, which are slow to
  // write.
  if (take.samples.size() > 20'000 || take.frame_count > 20'000 || take.names.size() > 300) return;
  const auto copy = path.parent_path() / "copy.c3d";
  write_marker_file(copy, file);
  const MarkerTake again = read_again([&] { return read_marker_file(copy).take; });
  insist(again.samples.size() == take.samples.size(), "samples were lost in writing");
}

MarkerFile few_markers() {
  MarkerFile file{
      .take = select_markers(SyntheticTake(0.1).markers, std::vector<std::size_t>{0, 1, 2})};
  file.take.at(2, 1).reset();
  return file;
}

std::string markers_as(const std::string& name, const MarkerFile& file = few_markers()) {
  return written(name, [&](Path path) { write_marker_file(path, file); });
}

FuzzTarget c3d_target() {
  MarkerFile with_analog = few_markers();
  with_analog.extras = std::make_shared<c3d::Extras>(c3d::Extras{
      .analog_channels = 2, .analog_samples = 2, .analog = std::vector<float>(24, 0.5F)});
  with_analog.model_outputs = {with_analog.take.names[2]};
  return target_for(
      {{"a.c3d", pass_markers, {markers_as("a.c3d"), markers_as("a.c3d", with_analog)}}});
}

void pass_motion(Path path) {
  const Motion motion = read_bvh(path);
  const auto copy = path.parent_path() / "copy.bvh";
  write_bvh(copy, motion);
  insist(read_again([&] { return read_bvh(copy); }).frames.size() == motion.frames.size(),
         "frames were lost in writing");
}

FuzzTarget bvh_target() {
  const std::string small =
      "HIERARCHY\nROOT a {\nOFFSET 0 1 0\nCHANNELS 6 Xposition Yposition Zposition Zrotation "
      "Xrotation Yrotation\nJOINT b {\nOFFSET 1 0 0\nCHANNELS 2 Yrotation Xposition\n"
      "End Site {\nOFFSET 0 2 0\n}\n}\n}\nMOTION\nFrames: 2\nFrame Time: 0.01\n"
      "0 1 2 3 4 5 6 7\n1 2 3 90 90 6 7 8\n";
  const auto write = [](Path path) { write_bvh(path, SyntheticTake(0.05).motion); };
  return target_for({{"a.bvh", pass_motion, {small, written("a.bvh", write)}}});
}

FuzzTarget tables_target() {
  std::vector<std::string> tables{markers_as("a.csv")};
  for (const auto& [format, text] : marker_tables) tables.push_back(text);
  const auto read_centroids = [](Path path) {
    for (CentroidReader reader(path, "a", 0); reader.next();) {
    }
  };
  return target_for(
      {{"a.csv", pass_markers, tables},
       {"a.trc", pass_markers, {markers_as("a.trc")}},
       {"blobs.csv", read_centroids, {kept_bytes("centroids.csv"), "1,2,3,4,100,0,0\n"}},
       {"a.times.csv", read_image_times, {kept_bytes("video.times.csv")}},
       {"bones.csv",
        [](Path path) { read_motive_bones(path); },
        {as_motive_bones(SyntheticTake(0.04).motion)}}});
}

void pass_rig(Path path) {
  const auto copy = path.parent_path() / "copy.toml";
  write_rig(copy, read_rig(path, RigNeeds::kLenses));
  read_again([&] { return read_rig(copy, RigNeeds::kLenses); });
}

FuzzTarget calibration_target() {
  const std::string ros =
      "image_width: 640\nimage_height: 480\ncamera_name: door\ndistortion_model: equidistant\n"
      "camera_matrix: {rows: 3, cols: 3, data: [500, 0, 320, 0, 501, 240, 0, 0, 1]}\n"
      "distortion_coefficients: {rows: 1, cols: 4, data: [0.1, 0, 0, 0]}\n";
  const std::string stereo = R"(<opencv_storage><imageSize>640 480</imageSize>
    <M1><data>500 0 320 0 500 240 0 0 1</data></M1><D1><data>0 0 0 0 0</data></D1>
    <M2><data>510 0 320 0 510 240 0 0 1</data></M2><D2><data>-0.1 0 0 0 0</data></D2>
    <R><data>0 -1 0 1 0 0 0 0 1</data></R><T><data>0.2 0 0</data></T></opencv_storage>)";
  const std::string qualisys = R"(<calibration><cameras><camera serial="7" active="1">
    <fov_marker left="0" top="0" right="639" bottom="479"/>
    <transform x="1" y="2" z="3" r11="1" r12="0" r13="0" r21="0" r22="1" r23="0" r31="0" r32="0" r33="1"/>
    <intrinsic focalLengthU="32000" focalLengthV="32000" centerPointU="20480" centerPointV="15360"
     radialDistortion1="0.1" radialDistortion2="0" radialDistortion3="0" tangentalDistortion1="0"
     tangentalDistortion2="0"/></camera></cameras></calibration>)";
  const std::string vicon = R"(<Cameras>
    <Camera DEVICEID="7" SENSOR_SIZE="640 480" PIXEL_ASPECT_RATIO="1"><KeyFrames>
    <KeyFrame FOCAL_LENGTH="500" ORIENTATION="0 0 0 1" POSITION="1 2 3" PRINCIPAL_POINT="320 240"
     VICON_RADIAL="1e-7 1e-14"/></KeyFrames></Camera></Cameras>)";
  return target_for({{"a.toml", pass_rig, {kept_bytes("rig.toml")}},
                     {"a.yml", pass_rig, {ros}},
                     {"a.xml", pass_rig, {stereo}},
                     {"a.qca.txt", pass_rig, {qualisys}},
                     {"a.xcp", pass_rig, {vicon}}});
}

FileKind kept_kind(const std::string& name, std::function<void(Path)> read) {
  return {name, std::move(read), {kept_bytes(name)}};
}

FuzzTarget toml_target() {
  const auto correct = [take = SyntheticTake(0.5).markers](Path path) {
    read_corrections(TomlFile(path), take);
  };
  const auto contacts = [](Path path) {
    const std::vector<BodyPlace> places{{SegmentRole::kHand, 1}, {SegmentRole::kHead}};
    read_contact_edits(TomlFile(path), {.actors = {{"a", places}, {"b", places}}});
  };
  const auto set_up = [motion = SyntheticTake(0.5).motion](Path path) {
    read_take_setup(TomlFile(path));
    Motion mended = motion;
    cleanup::repair_joints(mended, read_joint_repairs(TomlFile(path), "a", {}, motion));
  };
  return target_for(
      {kept_kind("actor.toml", read_actor),
       kept_kind("prop.toml", read_prop),
       kept_kind("walk.corrections.toml", correct),
       kept_kind("bones.toml", read_bone_file),
       kept_kind("effects.toml", read_effects_file),
       kept_kind("delivery.toml", read_batch),
       kept_kind("tokens.toml", [](Path path) { Tokens(path).list(); }),
       {"profile.toml",
        [](Path path) { read_profile(TomlFile(path)); },
        {"[profile]\nreach = 1\nhand = [0, 1, 0, 0, 0]\ncontacts = { self = 0.5 }\noffsets = { "
         "Head = [0, 30, 0] }\n"}},
       {"morphs.toml",
        read_morph_drivers,
        {"version = 1\n[[morph]]\nname = 'a'\njoint = 'LeftLeg'\naxis = '-X'\nangle = [0, 90]\n"}},
       {"contacts.toml",
        contacts,
        {"[[contact]]\ndo = 'add'\nactor = 'a'\npart = 'left hand'\nwith = 'b:head'\nframes = [1, "
         "9]\n"}},
       {"setup.toml",
        set_up,
        {"subject = 'a.toml'\n[[marker]]\nname = 'LKNE'\nbone = 'LeftLeg'\n[[joint]]\ndo = "
         "'smooth'\nname = 'Head'\nframes = [2, 20]\ncutoff = 3\n[[prop]]\nname = 'p'\nmarkers = "
         "[{name = 'a', offset = [0, 0, 0]}, {name = 'b', offset = [0.2, 0, 0]}, {name = 'c', "
         "offset = [0, 0.3, 0]}]\n"}}});
}

FuzzTarget shoot_target() {
  const auto read_media = [](Path path) { read_media_list(path.parent_path() / "jump.sinew"); };
  return target_for({kept_kind("shots.csv", read_shot_list),
                     kept_kind("jump.media.toml", read_media),
                     kept_kind("shoot.toml", read_remembered)});
}

FuzzTarget templates_target() {
  const auto pose = [](Path path) {
    const Skeleton skeleton = read_template(path);
    for (const Placement& joint : forward_kinematics(skeleton, rest_pose(skeleton)))
      insist(joint.position.allFinite(), "a joint is nowhere");
  };
  return target_for({{"a.toml",
                      pose,
                      {contents(SINEW_SOURCE_DIR "/formats/templates/human.toml"),
                       "version = 1\nname = 'a'\n[[joint]]\nname = 'Hips'\noffset = [0, 1, 0]\n"
                       "[[joint]]\nname = 'LeftLeg'\nparent = 'Hips'\noffset = [0.1, -0.4, 0]\n"
                       "gives_size = true\ntip = [0, -0.4, 0]\n"
                       "twist = { axis = [0, 1, 0], range = [-75, 85] }\n"}}});
}

// SQLite reads the file. An input is what its rows hold: a scene, an input and frames.
FuzzTarget take_target() {
  const auto read = [scratch = std::make_shared<Scratch>()](const std::string& bytes) {
    std::vector<std::string> messages = messages_in(bytes);
    messages.resize(4);
    const std::filesystem::path path = scratch->write("a.sinew", "");
    TakeFile(path, {.rate = 60})
        .append({.inputs = {{1, messages[1]}},
                 .frames = {{0, messages[2]}, {2, messages[3]}},
                 .casts = {{0, messages[0]}}});
    try {
      pass_markers(path);
      write_bvh(*scratch / "a.bvh", read_take_motion(path, ""));
      return true;
    } catch (const FileError&) {
      return false;
    }
  };
  const auto inside = [](const char* name, auto part) {
    v1::Update update;
    update.ParseFromString(kept_bytes(name));
    return (update.*part)().SerializeAsString();
  };
  v1::Input input;
  for (const float along : {1, 2, 3}) input.add_points(along);
  const std::string frame = inside("frame.bin", &v1::Update::frame);
  return {
      {joined({inside("scene.bin", &v1::Update::scene), input.SerializeAsString(), frame, frame})},
      read};
}

FuzzTarget edits_target() {
  const auto make = [library = std::make_shared<edits::Library>()](Path path) {
    // Long scenes are allowed, but are too slow for this.
    static const std::regex long_scene(
        R"([1-9][0-9_]{2}|[0-9][eExob]|speed *= *0\.0|repeat *= *..)");
    if (std::regex_search(contents(path), long_scene)) throw FileError(path, "it may be long");
    edits::Script script = read_script(TomlFile(path), *library);
    if (script.frames <= 300) make_film(std::move(script));
  };
  std::vector<std::string> samples;
  const std::string walk =
      "version = 1\nrate = 10\nclip = [{take = 'performer', name = 'a', from = 1.5, to = 3}]\n";
  for (const char* more :
       {"[[actor]]\ncharacter = 'brute'\npath = { points = [[0, 0, 0], [1, 0, 2]] }",
        "[[layer]]\njoint = 'Hips'\nrotation = { keys = [[0, [0, 0, 0]], [1, [0, 35, 0]]], curve = "
        "'natural', wrap = 'loop' }",
        "[[action]]\nname = 'b'\nstart = 'a.start + 0.5'\nseconds = 1\n[[ik]]\njoint = "
        "'LeftFoot'\noffset = { value = [0, 0, 0], add = { b = [0, 0.1, 0] } }",
        "[[object]]\nname = 'o'\nshape = 'box'\nhand_over = [{ at = 1, to = 'actor.Head' "
        "}]\ntransform.keys = [{ at = 0, scale = [1, 1, 1] }, { at = 1, rotation = [0, 90, 0] }]",
        "[[camera]]\nname = 'c'\nlook_at = 'actor'\n[[cut]]\nat = 1\ncamera = "
        "'c'\n[[bullet_time]]\nat = 1\nseconds = 1\nsweep = 9",
        "[[hand]]\nkeys = [[0, 'fist'], [1, [0, 1, 0, 1, 0]]]\n[[joint]]\nname = 'Head'\ndo = "
        "'fill'\nduring = [0.2, 1]\n[[mark]]\nname = 'm'\nat = 1",
        "[[crowd]]\ncount = 2\ndelay = [0, 1]\n[[cloth]]\ncolumns = 3\nrows = 3\n[[emitter]]\nbone "
        "= 'Head'\nper_second = 9"}) {
    samples.push_back(walk + more);
  }
  samples.emplace_back(
      "version = 1\nrate = 10\n[[clip]]\ntake = 'performer'\nfrom = 1.5\nto = 6\nloop = "
      "'travelling'\n"
      "[[clip]]\ntake = 'performer'\nto = 1\nmirror = true\nblend = 0.3\nwarp = { keys = [[0, 0], "
      "[2, 1]] }");
  return target_for({{"edits.toml", make, samples}});
}

// A character with few vertices, and a clip.
std::string small_character_as(const std::string& name) {
  const Motion motion = SyntheticTake(0.05).motion;
  Character character = stick_figure(motion.skeleton);
  character.skin.triangles.resize(2);
  character.skin.vertices.resize(32);
  return written(
      name, [&](Path path) { write_clip(path, character_file_of(character), to_clip(motion)); });
}

FuzzTarget gltf_target() {
  const auto read = [](Path path) { survey_character(path); };
  return target_for({{"a.glb", read, {small_character_as("a.glb")}}});
}

// Assimp reads a character's meshes. This is the reader that keeps its file for writing.
FuzzTarget fbx_target() {
  const auto pass = [](const std::string& bytes) {
    std::optional<FbxDocument> document;
    try {
      document = parse_fbx(bytes);
    } catch (const std::invalid_argument&) {
      return false;
    }
    parse_fbx(fbx_bytes(std::move(*document)));
    return true;
  };
  return {{small_character_as("a.fbx"),
           "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
           "Model: 12, \"Model::Hips\", \"LimbNode\" {\nProperties70: {\nP: \"Lcl Translation\", "
           "\"Lcl Translation\", \"\", \"A\",0,1.5,0\n}\nVertices: *3 {\na: "
           "0,1.5,2\n}\n}\n}\nConnections: {\n}\n"},
          pass};
}

// Nodes and curves, without a mesh.
FuzzTarget fbx_animation_target() {
  const Motion motion = SyntheticTake(0.04).motion;
  Character bare = stick_figure(motion.skeleton);
  bare.skin = {};
  const auto write = [&](Path path) { write_clip(path, character_file_of(bare), to_clip(motion)); };
  const auto read = [](Path path) {
    for (const PoseFrame& frame : read_animated_character(path).motion.frames)
      insist(frame.pose.root_position.allFinite(), "a pose is nowhere");
  };
  return target_for({{"a.fbx", read, {written("a.fbx", write)}}});
}

}  // namespace

FuzzTargets file_targets() {
  return {{"c3d", c3d_target},       {"bvh", bvh_target},
          {"tables", tables_target}, {"calibration", calibration_target},
          {"toml", toml_target},     {"take", take_target},
          {"edits", edits_target},   {"gltf", gltf_target},
          {"fbx", fbx_target},       {"fbx_animation", fbx_animation_target},
          {"shoot", shoot_target},   {"templates", templates_target}};
}

}  // namespace sinew::test
