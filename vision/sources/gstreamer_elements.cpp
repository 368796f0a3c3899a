#include "vision/sources/gstreamer_elements.hpp"
#include "formats/file.hpp"
#include "formats/text/redact.hpp"
#include "formats/text/words.hpp"

#include <fmt/core.h>
#include <gst/gst.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

namespace sinew::vision {
namespace {

// Words of a factory's class, which is like "Codec/Decoder/Video".
constexpr auto kCameraClasses = std::to_array<std::string_view>(
    {"Source", "Capture", "Depayloader", "Demuxer", "Parser", "Decoder", "Converter"});
constexpr auto kOutputClasses =
    std::to_array<std::string_view>({"Sink", "Muxer", "Encoder", "Payloader"});
// Their classes also hold elements that write or send, such as queue2, webrtcbin and x264enc.
constexpr auto kHarmlessElements = std::to_array<std::string_view>(
    {"appsink", "bin", "capsfilter", "deinterlace", "gamma", "identity", "jpegenc", "multiqueue",
     "pipeline", "queue", "rtpjitterbuffer", "typefind", "videobalance", "videobox", "videocrop",
     "videoflip", "videorate"});

bool is_listed_in(std::string_view list, char separator, std::string_view word) {
  return fmt::format("{0}{1}{0}", separator, list)
             .find(fmt::format("{0}{1}{0}", separator, word)) != std::string::npos;
}

// Such a property can be given a whole pipeline, which is no child until the element starts.
bool takes_other_elements(GstElement* element) {
  guint count = 0;
  const std::unique_ptr<GParamSpec*, void (*)(gpointer)> properties(
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count), g_free);
  return std::ranges::any_of(std::span(properties.get(), count), [](const GParamSpec* property) {
    return (property->flags & G_PARAM_WRITABLE) != 0 &&
           g_type_is_a(property->value_type, GST_TYPE_ELEMENT) != 0;
  });
}

bool is_allowed(GstElement* element, GstElementFactory* factory, std::string_view kind) {
  const char* const allowed = std::getenv(kAllowedElementsVariable);
  if (allowed != nullptr && is_listed_in(allowed, ',', kind)) return true;
  if (std::ranges::count(kHarmlessElements, kind) > 0) return true;
  const char* const classes = gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_KLASS);
  const auto is_of_class = [&](std::string_view word) {
    return classes != nullptr && is_listed_in(classes, '/', word);
  };
  return std::ranges::any_of(kCameraClasses, is_of_class) &&
         std::ranges::none_of(kOutputClasses, is_of_class) && !takes_other_elements(element);
}

std::optional<std::string> forbidden_element(GstElement* pipeline) {
  GstElementFactory* const factory = gst_element_get_factory(pipeline);
  if (factory == nullptr) return G_OBJECT_TYPE_NAME(pipeline);
  std::string kind = GST_OBJECT_NAME(factory);
  if (!is_allowed(pipeline, factory, kind)) return kind;
  if (GST_IS_BIN(pipeline) == 0) return std::nullopt;
  // The text can put elements into a bin of any kind, as in "decodebin.( ... )".
  for (const GList* child = GST_BIN_CHILDREN(pipeline); child != nullptr; child = child->next) {
    if (auto found = forbidden_element(GST_ELEMENT(child->data))) return found;
  }
  return std::nullopt;
}

}  // namespace

void check_pipeline(const std::string& pipeline) {
  static std::once_flag once;
  std::call_once(once, gst_init, nullptr, nullptr);
  const auto fail = [&](const std::string& cause) {
    throw formats::FileError(formats::redacted_pipeline(pipeline), formats::on_one_line(cause));
  };
  GError* error = nullptr;
  const std::unique_ptr<GstElement, void (*)(gpointer)> parsed(
      gst_parse_launch(pipeline.c_str(), &error), gst_object_unref);
  if (const std::unique_ptr<GError, void (*)(GError*)> owned{error, g_error_free})
    fail(formats::redacted_pipeline_error(owned->message, pipeline));
  if (const std::optional<std::string> kind = forbidden_element(parsed.get())) {
    fail(fmt::format("{0} is not known to only read images; if you trust this source, set {1}={0}",
                     *kind, kAllowedElementsVariable));
  }
}

}  // namespace sinew::vision
