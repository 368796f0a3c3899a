#include "server/outputs/qtm/qtm_dialogue.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text/letters.hpp"
#include "formats/text/words.hpp"
#include "server/outputs/qtm/qtm_frames.hpp"
#include "server/outputs/qtm/qtm_parameters.hpp"

namespace sinew::server {
namespace {

constexpr int kOldestQtmVersion = 8;
constexpr int kNewestQtmVersion = 28;
constexpr std::uint32_t kNoMoreQtmData = 4;

std::string qtm_text(std::uint32_t type, const std::string& text) {
  return qtm::packet(type, text + '\0');
}

// What follows the last colon, if it is a whole number from 1 to `most`.
std::optional<int> number_after_colon(std::string_view word, int most) {
  const double number = formats::parse_number(word.substr(word.rfind(':') + 1)).value_or(0);
  return number >= 1 && number <= most ? std::optional(static_cast<int>(number)) : std::nullopt;
}

}  // namespace

std::string QtmDialogue::greeting() {
  return qtm_text(qtm::kCommand, "QTM RT Interface connected");
}

// "Connected".
std::string QtmDialogue::change_of_scene() { return qtm::packet(qtm::kEvent, "\1"); }

std::string QtmDialogue::set_version(std::span<const std::string> words) {
  if (words.empty()) return qtm_text(qtm::kCommand, fmt::format("Version is 1.{}", minor_));
  for (int minor = kOldestQtmVersion; minor <= kNewestQtmVersion; ++minor) {
    if (words[0] != fmt::format("1.{}", minor)) continue;
    minor_ = minor;
    return qtm_text(qtm::kCommand, "Version set to " + words[0]);
  }
  return qtm_text(qtm::kError, "Version NOT supported");
}

std::string QtmDialogue::start_streaming(std::span<const std::string> words) {
  QtmDialogue asked(host_);
  asked.minor_ = minor_;
  bool is_sound = !words.empty();
  for (const std::string& word : words) {
    const std::optional<int> number = number_after_colon(word, UINT16_MAX);
    if (word.starts_with("frequency:")) {
      asked.wanted_rate_ = number.value_or(0);
    } else if (word.starts_with("frequencydivisor:")) {
      asked.divisor_ = number.value_or(0);
    } else if (word.starts_with("udp:")) {
      // Or the server could be made to flood a third machine.
      if (number && word != fmt::format("udp:{}", *number) &&
          word != fmt::format("udp:{}:{}", host_, *number))
        return qtm_text(qtm::kError, "Sinew sends frames only to the address that asks for them");
      asked.udp_port_ = number;
    } else {
      if (word != "allframes" && word != "stop") asked.components_.insert(word);
      continue;
    }
    is_sound = is_sound && number;
  }
  if (!is_sound) return qtm_text(qtm::kError, "Parse Error");
  *this = std::move(asked);
  return {};
}

std::string QtmDialogue::answer(const qtm::Packet& packet, const QtmScene& scene,
                                const proto::StreamFrame* latest) {
  const std::string text = packet.type == qtm::kCommand ? lower_case(packet.text()) : "";
  std::string_view rest = text;
  const std::string_view command = formats::take_word(rest);
  std::vector<std::string> words;
  for (std::string_view word = formats::take_word(rest); !word.empty();
       word = formats::take_word(rest))
    words.emplace_back(word);
  const std::set<std::string> named(words.begin(), words.end());
  if (command == "version") return set_version(words);
  if (command == "streamframes") return start_streaming(words);
  if (command == "getstate" || command == "getlastevent") return change_of_scene();
  if (command == "getparameters") return qtm_text(qtm::kXml, qtm_parameters(scene, minor_, named));
  if (command == "getcurrentframe")
    return latest != nullptr ? qtm_data_packet(scene, *latest, minor_, named)
                             : qtm::packet(kNoMoreQtmData, "");
  // Clients parse this form.
  if (command == "qtmversion")
    return qtm_text(qtm::kCommand, "QTM Version is 2.0 (build 0), as Sinew serves it");
  if (command == "byteorder") return qtm_text(qtm::kCommand, "Byte order is little endian");
  if (command == "checklicense") return qtm_text(qtm::kCommand, "License pass");
  return qtm_text(qtm::kError, "Sinew only streams, and takes no commands");
}

std::string QtmDialogue::stream(const QtmScene& scene, const proto::StreamFrame& frame) {
  const double frames_apart = wanted_rate_ > 0 ? std::round(scene.rate) / wanted_rate_ : divisor_;
  const std::int64_t turn = std::llround(
      std::floor(static_cast<double>(frame.stamp.index) / std::max(frames_apart, 1.0)));
  if (components_.empty() || std::exchange(last_turn_, turn) == turn) return {};
  return qtm_data_packet(scene, frame, minor_, components_);
}

}  // namespace sinew::server
