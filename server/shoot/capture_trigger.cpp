#include "server/shoot/capture_trigger.hpp"

#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <sstream>

#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::server {
namespace {

constexpr std::array kTriggerRoots{"CaptureStart", "CaptureStop", "CaptureComplete"};
constexpr double kLongestTriggerDelayMs = 5000;
constexpr std::size_t kLongestTriggerText = 500;

// Some senders do not escape a name, so it ends only with its element.
std::string unescaped_name(std::string_view xml) {
  constexpr std::string_view kStart = "<Name VALUE=\"";
  const std::size_t at = xml.find(kStart);
  if (at == std::string_view::npos) return {};
  xml.remove_prefix(at + kStart.size());
  xml = xml.substr(0, xml.find("/>"));
  return std::string(xml.substr(0, xml.rfind('"')));
}

std::string trigger_text(std::string_view text) {
  return std::string(
      formats::first_bytes(formats::on_one_line(platform::as_utf8(text)), kLongestTriggerText));
}

}  // namespace

std::optional<CaptureTrigger> read_capture_trigger(std::string_view datagram) {
  datagram = datagram.substr(0, datagram.find('\0'));
  // What was read before a fault is kept.
  pugi::xml_document document;
  const bool is_whole = static_cast<bool>(document.load_buffer(
      datagram.data(), datagram.size(), pugi::parse_default, pugi::encoding_utf8));
  const pugi::xml_node root = document.document_element();
  const auto* const kind = std::ranges::find(kTriggerRoots, std::string_view(root.name()));
  if (kind == kTriggerRoots.end()) return std::nullopt;
  const auto value_of = [&](const char* key) {
    return trigger_text(root.child(key).attribute("VALUE").value());
  };
  const double delay_ms = formats::parse_number(value_of("Delay")).value_or(0);
  return CaptureTrigger{
      static_cast<CaptureTrigger::Kind>(kind - kTriggerRoots.begin()),
      is_whole ? value_of("Name") : trigger_text(unescaped_name(datagram)),
      value_of("Description").empty() ? value_of("Notes") : value_of("Description"),
      value_of("TimeCode"),
      delay_ms > 0 ? std::min(delay_ms, kLongestTriggerDelayMs) / 1000 : 0,
      value_of("HostName"),
      value_of("ProcessID"),
      root.child("PacketID").attribute("VALUE").as_llong()};
}

std::string capture_trigger_datagram(const CaptureTrigger& trigger) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  declaration.append_attribute("standalone") = "no";
  pugi::xml_node root =
      document.append_child(kTriggerRoots.at(static_cast<std::size_t>(trigger.kind)));
  if (trigger.kind == CaptureTrigger::Kind::kStop) root.append_attribute("RESULT") = "SUCCESS";
  const auto add = [&](const char* key, const std::string& value) {
    root.append_child(key).append_attribute("VALUE") = trigger_text(value).c_str();
  };
  add("Name", trigger.name);
  add("Notes", "");
  add("Description", trigger.description);
  add("DatabasePath", "");
  add("TimeCode", trigger.timecode);
  add("Delay", "0");
  add("PacketID", std::to_string(trigger.packet_id));
  add("HostName", trigger.host);
  add("ProcessID", trigger.process);
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str() + '\0';
}

}  // namespace sinew::server
