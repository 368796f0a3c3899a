#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace sinew::vision {

// The system calls on one open V4L2 device.
class DeviceFile {
 public:
  virtual ~DeviceFile() = default;

  // An ioctl that never waits. Gives 0, or the error's number.
  virtual int call(unsigned long request, void* argument) = 0;
  // Until an image is ready or the device has failed. False if neither came in time.
  virtual bool wait(std::chrono::milliseconds patience) = 0;
  // One of the driver's buffers, or null.
  virtual std::shared_ptr<const std::uint8_t> map(std::uint32_t offset, std::uint32_t length) = 0;
};

// Throws FileError.
std::unique_ptr<DeviceFile> open_device_file(const std::filesystem::path& path);

using DeviceOpener = std::function<std::unique_ptr<DeviceFile>(const std::filesystem::path&)>;

// What an error number means for a camera, with the remedy where there is one.
std::string device_cause(int error);

}  // namespace sinew::vision
