#pragma once

#include <gmock/gmock.h>
#include <gst/gst.h>

#include <functional>
#include <string>
#include <thread>

#include "tests/support/cameras.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// What the call throws.
inline std::string thrown_by(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

// False if it does not come to hold within a minute.
inline bool comes_true(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

// GStreamer, as another program that encodes and serves videos.
class Launch {
 public:
  explicit Launch(const std::string& text) {
    gst_init(nullptr, nullptr);
    pipeline_ = gst_parse_launch(text.c_str(), nullptr);
    gst_element_set_state(pipeline_, GST_STATE_PLAYING);
  }
  ~Launch() {
    gst_element_set_state(pipeline_, GST_STATE_NULL);
    gst_object_unref(pipeline_);
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  void finish() const {
    GstBus* bus = gst_element_get_bus(pipeline_);
    GstMessage* end = gst_bus_timed_pop_filtered(bus, 60 * GST_SECOND, GST_MESSAGE_EOS);
    gst_object_unref(bus);
    ASSERT_NE(end, nullptr);
    gst_message_unref(end);
  }

 private:
  GstElement* pipeline_;
};

}  // namespace sinew::test
