#include "vision/v4l2/device_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/file.hpp"

namespace sinew::vision {
namespace {

class KernelDevice final : public DeviceFile {
 public:
  explicit KernelDevice(const std::filesystem::path& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)) {
    if (descriptor_ < 0) throw formats::FileError(path, device_cause(errno));
  }
  ~KernelDevice() override { close(descriptor_); }
  KernelDevice(const KernelDevice&) = delete;
  KernelDevice& operator=(const KernelDevice&) = delete;

  int call(unsigned long request, void* argument) override {
    while (ioctl(descriptor_, request, argument) < 0) {
      if (errno != EINTR) return errno;
    }
    return 0;
  }

  bool wait(std::chrono::milliseconds patience) override {
    pollfd wanted{descriptor_, POLLIN, 0};
    return poll(&wanted, 1, static_cast<int>(patience.count())) != 0;
  }

  std::shared_ptr<const std::uint8_t> map(std::uint32_t offset, std::uint32_t length) override {
    void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, offset);
    if (start == MAP_FAILED) return nullptr;
    return {static_cast<std::uint8_t*>(start), [=](std::uint8_t* bytes) { munmap(bytes, length); }};
  }

 private:
  int descriptor_;
};

}  // namespace

std::unique_ptr<DeviceFile> open_device_file(const std::filesystem::path& path) {
  return std::make_unique<KernelDevice>(path);
}

std::string device_cause(int error) {
  switch (error) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
      return "it is not plugged in";
    case EACCES:
      return "permission denied; join the group `video`";
    case EBUSY:
      return "another program is using it";
    case ENOSPC:
      return "its USB bus has no room left; move it to another controller, or use MJPG, a smaller "
             "size or a lower rate";
    case ENOTTY:
      return "it is no V4L2 camera";
    default:
      return std::generic_category().message(error);
  }
}

}  // namespace sinew::vision
