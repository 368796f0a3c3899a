#pragma once

#include "server/inputs/input.hpp"

namespace sinew::server {

// One frame of another maker's system.
struct FedFrame {
  std::int64_t number = 0;
  // By that system's clock.
  double time_s = 0;
  // All that were measured, named or not, in the feed's unit.
  std::vector<Vec3> points;
  // If the system has timecode; and how many of its own frames have passed within that one.
  std::optional<Timecode::Digits> timecode;
  int subframe = 0;
};

// One connection to such a system. Its methods throw std::runtime_error if that is lost, and
// std::invalid_argument for a packet that makes no sense.
class MarkerFeed {
 public:
  virtual ~MarkerFeed() = default;

  // Nothing if none comes within about a tenth of a second.
  virtual std::optional<FedFrame> next() = 0;
  // Nothing if the system has not said, and then `usual_up` is taken.
  virtual std::optional<UpAxis> up() const = 0;
  virtual UpAxis usual_up() const { return UpAxis::kPlusY; }
  // Nothing if the system has not said, and then the points themselves tell.
  virtual std::optional<double> metres_per_unit() const { return 1; }
};

using FeedOpener = std::function<std::unique_ptr<MarkerFeed>()>;

// Gives PointFrames, and connects again whenever it must. It first waits for some frames, to learn
// their rate, and throws if none come. `up` and `metres_per_unit` override the feed's own; `name`
// is for messages.
std::unique_ptr<Input> run_feed(const std::string& name, FeedOpener open, std::optional<UpAxis> up,
                                std::optional<double> metres_per_unit = std::nullopt);

}  // namespace sinew::server
