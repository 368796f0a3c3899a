#include "server/review/shared_review.hpp"

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/take/take_file.hpp"
#include "platform/steady_time.hpp"
#include "server/net/http.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

constexpr const char* kReviewFile = ".review.json";
constexpr int kReviewVersion = 1;
constexpr double kTendReviewEveryS = 1;

}  // namespace

SharedReview::SharedReview(std::filesystem::path folder, TakeIndex& index,
                           CharacterCatalog& catalog, StreamSink& outlet)
    : folder_(std::move(folder)), index_(index), catalog_(catalog), outlet_(outlet) {
  try {
    if (!folder_.empty() && formats::is_there(folder_ / kReviewFile)) restore();
  } catch (const std::exception& error) {
    spdlog::warn("the shared review is not taken up again: {}", error.what());
  }
}

void SharedReview::restore() {
  const auto saved = nlohmann::json::parse(formats::read_file(folder_ / kReviewFile, 1U << 16U));
  if (saved.at("version") != kReviewVersion) throw std::runtime_error("it is of a later version");
  const std::optional<SharedTake> take =
      index_.find({saved.at("take"), saved.at("started_unix_s").get<double>()});
  if (!take) throw std::runtime_error("its take is gone");
  v1::Steer again;
  again.set_take(take->name);
  if (catalog_.has(saved.at("character"))) again.set_character(saved.at("character"));
  again.set_frame(saved.at("frame"));
  again.set_speed(saved.at("speed"));
  again.set_paused(saved.at("paused"));
  again.set_loop(saved.at("loop"));
  steer(again);
}

void SharedReview::save() {
  is_saved_ = true;
  const v1::Playback now = transport_.at(platform::steady_seconds());
  try {
    if (now.take().empty()) {
      if (!folder_.empty()) remove(folder_ / kReviewFile);
      return;
    }
    formats::write_file(folder_ / kReviewFile,
                        nlohmann::json{{"version", kReviewVersion},
                                       {"take", now.take()},
                                       {"started_unix_s", take_.started_unix_s.value_or(0)},
                                       {"character", now.character()},
                                       {"frame", now.frame()},
                                       {"speed", now.speed()},
                                       {"paused", now.paused()},
                                       {"loop", now.loop()}}
                            .dump());
  } catch (const std::runtime_error& error) {
    spdlog::warn("the shared review will not outlast the server: {}", error.what());
  }
}

void SharedReview::steer(const v1::Steer& steer) {
  if (!steer.character().empty()) catalog_.character(steer.character());
  const std::scoped_lock lock(mutex_);
  Transport steered = transport_;
  const std::string name = steer.has_take() ? steer.take() : transport_.state().take();
  if (name.empty() && !steer.has_take()) throw std::invalid_argument("name a take to review");
  const v1::TakeInfo take =
      name.empty() ? v1::TakeInfo() : formats::TakeFile(existing_take(folder_, name)).info();
  const double now_s = platform::steady_seconds();
  steered.steer(steer, now_s);
  if (!name.empty()) steered.set_length(take.frames(), take.rate(), now_s);
  if (steer.has_take() && !name.empty()) take_ = index_.identify(name);
  transport_ = steered;
  may_grow_ = !take.finished();
  outlet_.post(kReviewTopic, transport_.packet_at(now_s));
  // Scrubbing steers many times a second, and waits for tend().
  is_saved_ = false;
  if (steer.has_take()) save();
}

void SharedReview::follow_its_file() {
  const std::scoped_lock lock(mutex_);
  if (transport_.state().take().empty()) return;
  const std::optional<SharedTake> found = index_.find(take_);
  if (!found || (found->name == take_.name && !may_grow_)) return;
  const v1::TakeInfo take = formats::TakeFile(existing_take(folder_, found->name)).info();
  may_grow_ = !take.finished();
  const double now_s = platform::steady_seconds();
  v1::Playback state = transport_.at(now_s);
  if (state.take() == take.name() && state.frames() == take.frames()) return;
  take_ = *found;
  state.set_take(take.name());
  state.set_frames(take.frames());
  transport_ = {state, now_s};
  outlet_.post(kReviewTopic, transport_.packet_at(now_s));
  is_saved_ = false;
}

void SharedReview::tend(bool stops) {
  const double now_s = platform::steady_seconds();
  if (!stops && now_s < tended_s_ + kTendReviewEveryS) return;
  tended_s_ = now_s;
  // A take that cannot be read just now keeps its name and its length.
  answer_or_error([&] {
    follow_its_file();
    return HttpAnswer{};
  });
  const std::scoped_lock lock(mutex_);
  if (!is_saved_ || (stops && !transport_.state().take().empty())) save();
}

}  // namespace sinew::server
