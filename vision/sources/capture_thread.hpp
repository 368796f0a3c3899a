#pragma once

#include <opencv2/videoio.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace sinew::vision {

// A live cv::VideoCapture on a thread of its own, which keeps the newest image. OpenCV may wait for
// ever, to open, to read or to close, so nobody waits for that thread: it is left to end by itself.
class CaptureThread {
 public:
  struct Image {
    cv::Mat pixels;
    // By the steady clock, and by the source's; that is 0 if it has none.
    double arrived_s = 0;
    double own_s = 0;
    double stated_rate = 0;
    int fourcc = 0;
  };

  // Throws std::runtime_error if several threads of a source of this name still hang.
  CaptureThread(const std::string& name, std::function<bool(cv::VideoCapture&)> open);
  ~CaptureThread();
  CaptureThread(const CaptureThread&) = delete;
  CaptureThread& operator=(const CaptureThread&) = delete;

  // One that has not been given before. Throws std::runtime_error with the cause.
  Image next(std::chrono::seconds patience);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace sinew::vision
