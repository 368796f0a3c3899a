#include "formats/fbx/scene.hpp"

#include <algorithm>
#include <utility>

#include "formats/fbx/transform.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

FbxRecord fbx_header(std::uint32_t version) {
  FbxRecord header{"FBXHeaderExtension"};
  header.add("FBXHeaderVersion", {1003});
  header.add("FBXVersion", {static_cast<std::int32_t>(version)});
  header.add("EncryptionType", {0});
  // No real date, so that the same clip gives the same file.
  FbxRecord& stamp = header.add("CreationTimeStamp");
  const std::array<std::pair<const char*, int>, 8> fields{{{"Version", 1000},
                                                           {"Year", 1970},
                                                           {"Month", 1},
                                                           {"Day", 1},
                                                           {"Hour", 10},
                                                           {"Minute", 0},
                                                           {"Second", 0},
                                                           {"Millisecond", 0}}};
  for (const auto& [name, number] : fields) stamp.add(name, {number});
  header.add("Creator", {"Sinew"});
  return header;
}

void set_fbx_axis(FbxRecord& settings, const std::string& name, const Vec3& direction) {
  int axis = 0;
  direction.cwiseAbs().maxCoeff(&axis);
  settings.set_property({name.c_str(), "int", "Integer", ""}, {axis});
  settings.set_property({(name + "Sign").c_str(), "int", "Integer", ""},
                        {direction[axis] < 0 ? -1 : 1});
}

}  // namespace

FbxScene::FbxScene(const Quat& y_up_from_file, double metres_per_unit) {
  document_.root.children.push_back(fbx_header(document_.version));
  FbxRecord& settings = section("GlobalSettings");
  settings.add("Version", {1000});
  const Quat file_from_y_up = y_up_from_file.conjugate();
  set_fbx_axis(settings, "UpAxis", file_from_y_up * Vec3::UnitY());
  set_fbx_axis(settings, "FrontAxis", file_from_y_up * Vec3::UnitZ());
  set_fbx_axis(settings, "CoordAxis", file_from_y_up * Vec3::UnitX());
  set_fbx_axis(settings, "OriginalUpAxis", file_from_y_up * Vec3::UnitY());
  for (const char* key : {"UnitScaleFactor", "OriginalUnitScaleFactor"}) {
    settings.set_property({key, "double", "Number", ""}, {100 * metres_per_unit});
  }
  section("Documents").add("Count", {1});
  FbxRecord& scene = section("Documents").add("Document", {next_id_++, "", "Scene"});
  scene.set_property({"SourceObject", "object", "", ""}, {});
  scene.add("RootNode", {kFbxRoot});
  section("References");
  section("Definitions").add("Version", {100});
  section("Objects");
  section("Connections");
}

FbxScene::FbxScene(FbxDocument document) : document_(std::move(document)) {
  for (FbxRecord& object : std::exchange(section("Objects").children, {})) {
    const FbxId id = object.value(0).integer();
    if (object.values.size() < 3 || id == kFbxRoot) continue;
    if (objects_.emplace(id, std::move(object)).second) order_.push_back(id);
  }
  connections_ = std::exchange(section("Connections").children, {});
  section("Objects").braces = true;
}

FbxId FbxScene::add(const char* kind, std::string_view name, const char* family,
                    const char* subtype) {
  while (objects_.contains(next_id_)) ++next_id_;
  std::string text = platform::as_utf8(name);
  std::ranges::replace(text, '\0', ' ');
  text.append({'\0', '\1'}).append(family);
  objects_[next_id_] = {kind, {next_id_, text, subtype}, {}, true};
  order_.push_back(next_id_);
  return next_id_++;
}

FbxId FbxScene::add_model(std::string_view name, const std::string& subtype, const Trs& local) {
  const FbxId id = add("Model", name, "Model");
  FbxRecord& model = objects_[id];
  model.add("Version", {232});
  const Vec3 angles = EulerOrder().angles(local.rotation);
  // Angles that are zero at rest stay far from gimbal lock.
  const bool bone = subtype == "LimbNode";
  if (bone) model.set_vector_property({"PreRotation", "Vector3D", "Vector", ""}, angles);
  model.set_property({"RotationActive", "bool", "", ""}, {1});
  model.set_property({"InheritType", "enum", "", ""}, {1});
  model.set_property({"DefaultAttributeIndex", "int", "Integer", ""}, {0});
  model.set_vector_property({"Lcl Translation", "Lcl Translation", "", "A"}, local.translation);
  model.set_vector_property({"Lcl Rotation", "Lcl Rotation", "", "A"},
                            bone ? Vec3::Zero() : angles);
  model.set_vector_property({"Lcl Scaling", "Lcl Scaling", "", "A"}, local.scale);
  model.add("Shading", {FbxValue('C', "\1")});
  model.add("Culling", {"CullingOff"});
  set_subtype(id, subtype);
  return id;
}

void FbxScene::set_subtype(FbxId model, const std::string& subtype) {
  objects_.at(model).values[2] = subtype;
  if (subtype == "Mesh") return;
  const FbxId attribute = add("NodeAttribute", "", "NodeAttribute", subtype.c_str());
  objects_[attribute].add("TypeFlags", {subtype == "Null" ? "Null" : "Skeleton"});
  connect(attribute, model);
}

void FbxScene::connect(FbxId child, FbxId parent, const char* property) {
  connections_.push_back({"C", {property == nullptr ? "OO" : "OP", child, parent}});
  if (property != nullptr) connections_.back().values.emplace_back(property);
}

void FbxScene::reconnect(FbxId child, FbxId from, FbxId to) {
  for (FbxRecord& link : connections_) {
    if (link.value(1).integer() == child && link.value(2).integer() == from) link.values[2] = to;
  }
}

void FbxScene::move_to_front(FbxId first) {
  const auto start = std::ranges::find(order_, first);
  const std::set<FbxId> moved(start, order_.end());
  std::ranges::rotate(order_, start);
  std::ranges::stable_partition(
      connections_, [&](const FbxRecord& link) { return moved.contains(link.value(1).integer()); });
}

void FbxScene::remove_if(const std::function<bool(FbxId, const FbxRecord&)>& unwanted) {
  std::erase_if(objects_, [&](const auto& entry) { return unwanted(entry.first, entry.second); });
  const auto gone = [&](FbxId id) { return id != kFbxRoot && !objects_.contains(id); };
  std::erase_if(order_, gone);
  // A connection between properties has a name between its two objects.
  std::erase_if(connections_, [&](const FbxRecord& link) {
    return std::ranges::any_of(link.values,
                               [&](const FbxValue& end) { return gone(end.integer()); });
  });
  for (const FbxId id : all("Pose")) {
    FbxRecord& pose = objects_[id];
    std::erase_if(pose.children, [&](const FbxRecord& entry) {
      return entry.find("Node") != nullptr && gone(entry.find("Node")->value(0).integer());
    });
    const auto count = std::ranges::count(pose.children, "PoseNode", &FbxRecord::name);
    pose.ensure("NbPoseNodes").values = {static_cast<std::int32_t>(count)};
  }
}

std::string FbxScene::name_of(FbxId id) const {
  const std::string& text = objects_.at(id).value(1).bytes();
  return text.substr(0, text.find('\0'));
}

std::vector<FbxId> FbxScene::all(std::string_view kind) const {
  std::vector<FbxId> ids = order_;
  std::erase_if(ids, [&](FbxId id) { return objects_.at(id).name != kind; });
  return ids;
}

std::map<FbxId, std::vector<FbxId>> FbxScene::linked(std::string_view kind, std::size_t end) const {
  std::map<FbxId, std::vector<FbxId>> links;
  for (const FbxRecord& link : connections_) {
    const auto object = objects_.find(link.value(end).integer());
    if (link.value(0).bytes() == "OO" && object != objects_.end() && object->second.name == kind) {
      links[link.value(3 - end).integer()].push_back(object->first);
    }
  }
  return links;
}

std::map<FbxId, std::vector<FbxId>> FbxScene::children(std::string_view kind) const {
  return linked(kind, 1);
}

std::map<FbxId, std::vector<FbxId>> FbxScene::parents(std::string_view kind) const {
  return linked(kind, 2);
}

std::vector<FbxScene::PropertyLink> FbxScene::property_links(std::string_view kind) const {
  std::vector<PropertyLink> links;
  for (const FbxRecord& link : connections_) {
    const auto child = objects_.find(link.value(1).integer());
    if (link.value(0).bytes() == "OP" && child != objects_.end() && child->second.name == kind &&
        objects_.contains(link.value(2).integer())) {
      links.push_back({child->first, link.value(2).integer(), link.value(3).bytes()});
    }
  }
  return links;
}

const FbxRecord& FbxScene::section(std::string_view name) const {
  static const FbxRecord none;
  const FbxRecord* found = document_.root.find(name);
  return found == nullptr ? none : *found;
}

// The definitions that are there keep their templates.
void FbxScene::count_objects() {
  std::map<std::string, std::int32_t> counts{{"GlobalSettings", 1}};
  for (const auto& [id, object] : objects_) ++counts[object.name];
  FbxRecord& definitions = section("Definitions");
  definitions.ensure("Count").values = {static_cast<std::int32_t>(objects_.size() + 1)};
  std::erase_if(definitions.children, [&](const FbxRecord& type) {
    return type.name == "ObjectType" && !counts.contains(type.value(0).bytes());
  });
  for (FbxRecord& type : definitions.children) {
    if (auto entry = counts.extract(type.value(0).bytes())) {
      type.ensure("Count").values = {entry.mapped()};
    }
  }
  for (const auto& [kind, count] : counts)
    definitions.add("ObjectType", {kind}).add("Count", {count});
}

std::string FbxScene::take_bytes() {
  count_objects();
  FbxRecord& objects = section("Objects");
  for (const FbxId id : std::exchange(order_, {}))
    objects.children.push_back(std::move(objects_[id]));
  objects_.clear();
  section("Connections").children = std::exchange(connections_, {});
  return fbx_bytes(std::exchange(document_, {}));
}

}  // namespace sinew::formats
