#pragma once

#include "server/desk/setup_store.hpp"
#include "sinew/v1/desk.pb.h"

// What the desk shows of the cameras, and does to them.
namespace sinew::server {

struct PreviewRequest {
  // 0 for none.
  int width = 0;
  // Empty for all.
  std::string camera;
};

// Their places in the rig. An empty name is all of them. Throws std::invalid_argument.
std::vector<std::size_t> cameras_named(const Rig& rig, const std::string& name);

// With previews, it waits a moment for fresh ones.
void describe_cameras(const SetupStore& store, const PreviewRequest& previews,
                      std::span<const Notice> notices, v1::Desk& desk);

// Each gives a warning, or nothing.
std::string tune_cameras(SetupStore& store, const v1::TuneCamera& command);
std::string add_mask(SetupStore& store, const v1::AddMask& command);
std::string remove_mask(SetupStore& store, const v1::RemoveMask& command);
std::string clear_masks(SetupStore& store, const v1::ClearMasks& command);

}  // namespace sinew::server
