#pragma once

#include <functional>
#include <map>

#include "formats/character/model.hpp"
#include "formats/fbx/document.hpp"

namespace sinew::formats {

using FbxId = std::int64_t;
inline constexpr FbxId kFbxRoot = 0;

// An FBX document as objects and the connections between them.
class FbxScene {
 public:
  // An object that is connected to a property of another.
  struct PropertyLink {
    FbxId child = kFbxRoot;
    FbxId parent = kFbxRoot;
    std::string property;
  };

  // An empty scene with those axes and that unit.
  FbxScene(const Quat& y_up_from_file, double metres_per_unit);
  explicit FbxScene(FbxDocument document);

  // `kind` is the record's name, and `family` what follows the object's name, as in "AnimStack".
  FbxId add(const char* kind, std::string_view name, const char* family, const char* subtype = "");
  // A "LimbNode", a "Null" or a "Mesh". A bone's rotation becomes its pre-rotation.
  FbxId add_model(std::string_view name, const std::string& subtype, const Trs& local);
  // Gives a model that subtype, and a bone or a null the attribute that goes with it.
  void set_subtype(FbxId model, const std::string& subtype);
  void connect(FbxId child, FbxId parent, const char* property = nullptr);
  // Its connection to `from` goes to `to` instead.
  void reconnect(FbxId child, FbxId from, FbxId to);
  // Puts the objects from `first` on, and their connections, before all others.
  void move_to_front(FbxId first);
  // With their connections, and their places in poses.
  void remove_if(const std::function<bool(FbxId, const FbxRecord&)>& unwanted);

  FbxRecord& operator[](FbxId id) { return objects_.at(id); }
  const FbxRecord& operator[](FbxId id) const { return objects_.at(id); }
  std::string name_of(FbxId id) const;
  std::vector<FbxId> all(std::string_view kind) const;
  // The objects of a kind that are connected to each object, in the file's order; or the reverse.
  std::map<FbxId, std::vector<FbxId>> children(std::string_view kind) const;
  std::map<FbxId, std::vector<FbxId>> parents(std::string_view kind) const;
  // Those whose child is of that kind.
  std::vector<PropertyLink> property_links(std::string_view kind) const;
  FbxRecord& section(std::string_view name) { return document_.root.ensure(name); }
  // An empty one if it has none.
  const FbxRecord& section(std::string_view name) const;

  // The binary file. It leaves the scene empty.
  std::string take_bytes();

 private:
  std::map<FbxId, std::vector<FbxId>> linked(std::string_view kind, std::size_t end) const;
  void count_objects();

  // Without its objects and connections.
  FbxDocument document_;
  std::map<FbxId, FbxRecord> objects_;
  std::vector<FbxId> order_;
  std::vector<FbxRecord> connections_;
  FbxId next_id_ = 1'000'000;
};

}  // namespace sinew::formats
