#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "proto/address.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::client {

inline constexpr int kPlayedSoundRate = 48000;

// A take's sound on a server, fetched a second at a time and a little ahead. For one thread.
class RemoteSound {
 public:
  // `route` is the medium's own.
  RemoteSound(proto::ServerLink server, std::string route, v1::Medium medium)
      : server_(std::move(server)), route_(std::move(route)), medium_(std::move(medium)) {}

  // Left and right by turns, at kPlayedSoundRate, from that time of the take on. It waits for the
  // server, and throws ConnectionError.
  void read(double take_s, std::span<float> samples);

 private:
  const std::shared_future<std::string>& second(std::int64_t number);

  proto::ServerLink server_;
  std::string route_;
  v1::Medium medium_;
  std::map<std::int64_t, std::shared_future<std::string>> seconds_;
};

}  // namespace sinew::client
