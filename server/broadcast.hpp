#pragma once

#include "pipeline/live/live_pipeline.hpp"
#include "proto/stream.hpp"

// What viewers are sent of the live stages. An actor's id is their place in the cast, from 1.
namespace sinew::server {

proto::StreamScene scene_of(const std::string& name, const pipeline::LiveSetup& setup,
                            const pipeline::LivePipeline& pipeline);

proto::StreamFrame for_viewers(const pipeline::LiveFrame& live, double rate);

}  // namespace sinew::server
