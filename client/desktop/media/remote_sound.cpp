#include "client/desktop/media/remote_sound.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <thread>

#include "client/socket_client.hpp"

namespace sinew::client {

// With the first sample of the next, to blend toward.
const std::shared_future<std::string>& RemoteSound::second(std::int64_t number) {
  std::shared_future<std::string>& bytes = seconds_[number];
  if (bytes.valid()) return bytes;
  const std::int64_t rate = medium_.sample_rate();
  std::packaged_task<std::string()> task(
      [server = server_, size = 4 * (rate + 1),
       route = fmt::format("{}/samples?first={}&count={}", route_, number * rate, rate + 1)] {
        HttpReply reply = http_request(server, route);
        if (reply.status != 200 || std::ssize(reply.body) != size) throw Refused(reply.summary());
        return std::move(reply.body);
      });
  bytes = task.get_future().share();
  std::thread(std::move(task)).detach();
  return bytes;
}

void RemoteSound::read(double take_s, std::span<float> samples) {
  const double rate = medium_.sample_rate();
  const double first = std::round((take_s - medium_.start_s()) / medium_.pace() * rate);
  const double step = rate / kPlayedSoundRate / medium_.pace();
  const std::int64_t now = std::llround(std::floor(first / rate));
  std::erase_if(seconds_,
                [&](const auto& entry) { return entry.first < now || entry.first > now + 2; });
  second(now + 1);
  for (std::size_t i = 0; 2 * i < samples.size(); ++i) {
    const double place = first + step * static_cast<double>(i);
    const double number = std::floor(place / rate);
    const double within = std::clamp(place - number * rate, 0.0, rate - 1e-6);
    std::array<std::int16_t, 4> pairs{};
    std::memcpy(pairs.data(),
                &second(std::llround(number)).get()[4 * static_cast<std::size_t>(within)],
                sizeof(pairs));
    for (const int side : {0, 1})
      samples[2 * i + side] = static_cast<float>(
          std::lerp(pairs[side], pairs[2 + side], within - std::floor(within)) / 32768);
  }
}

}  // namespace sinew::client
