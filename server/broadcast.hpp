#pragma once

#include "pipeline/live_pipeline.hpp"
#include "proto/stream.hpp"

// What viewers are sent of the live stages. An actor's id is their place in the cast, from 1.
namespace sinew {

StreamScene scene_of(const std::string& name, const LiveSetup& setup, const LivePipeline& pipeline);

StreamFrame for_viewers(const LiveFrame& live, double rate);

}  // namespace sinew
