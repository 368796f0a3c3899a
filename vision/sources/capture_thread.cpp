#include "vision/sources/capture_thread.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "platform/steady_time.hpp"

namespace sinew::vision {

struct CaptureThread::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<Image> newest;
  std::string end;
  bool is_wanted = true;
  bool has_closed = false;

  void read(const std::function<bool(cv::VideoCapture&)>& open) {
    cv::VideoCapture capture;
    if (!open(capture)) throw std::runtime_error("OpenCV cannot open it");
    for (Image image; capture.grab(); image = {}) {
      image.arrived_s = platform::steady_seconds();
      image.own_s = capture.get(cv::CAP_PROP_POS_MSEC) / 1000;
      image.stated_rate = capture.get(cv::CAP_PROP_FPS);
      image.fourcc = static_cast<int>(capture.get(cv::CAP_PROP_FOURCC));
      if (!capture.retrieve(image.pixels)) break;
      const std::scoped_lock lock(mutex);
      if (!is_wanted) return;
      newest = std::move(image);
      changed.notify_all();
    }
    say_end("it has ended");
  }

  void say_end(const std::string& cause) {
    const std::scoped_lock lock(mutex);
    end = cause;
    changed.notify_all();
  }
};

CaptureThread::CaptureThread(const std::string& name, std::function<bool(cv::VideoCapture&)> open)
    : shared_(std::make_shared<Shared>()) {
  constexpr std::size_t kMostHanging = 4;
  static std::mutex mutex;
  static std::multimap<std::string, std::weak_ptr<Shared>> running;
  const std::scoped_lock lock(mutex);
  std::erase_if(running, [](const auto& one) { return one.second.expired(); });
  if (running.count(name) >= kMostHanging)
    throw std::runtime_error("it hangs, and cannot be closed");
  running.emplace(name, shared_);
  std::thread([shared = shared_, open = std::move(open)] {
    try {
      shared->read(open);
    } catch (const cv::Exception&) {
      // Its text may quote the source, with a password.
      shared->say_end("OpenCV cannot read it");
    } catch (const std::exception& error) {
      shared->say_end(error.what());
    }
    const std::scoped_lock closed(shared->mutex);
    shared->has_closed = true;
    shared->changed.notify_all();
  }).detach();
}

// A device must be free before it is opened again, which as a rule takes one image's time.
CaptureThread::~CaptureThread() {
  std::unique_lock lock(shared_->mutex);
  shared_->is_wanted = false;
  shared_->changed.wait_for(lock, std::chrono::milliseconds(500),
                            [&] { return shared_->has_closed; });
}

CaptureThread::Image CaptureThread::next(std::chrono::seconds patience) {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_for(lock, patience,
                            [&] { return shared_->newest || !shared_->end.empty(); });
  if (!shared_->newest)
    throw std::runtime_error(shared_->end.empty() ? "it gives no images" : shared_->end);
  return *std::exchange(shared_->newest, std::nullopt);
}

}  // namespace sinew::vision
