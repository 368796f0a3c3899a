find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Protobuf REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(hwy REQUIRED)
pkg_check_modules(character_libraries REQUIRED IMPORTED_TARGET assimp stb zlib)
pkg_check_modules(VIDEO REQUIRED IMPORTED_TARGET
  libavformat libavcodec libavutil libswscale libturbojpeg gstreamer-1.0)
# GLib asks for -pthread, which the precompiled header is made without.
set_property(TARGET PkgConfig::VIDEO PROPERTY INTERFACE_COMPILE_OPTIONS "")

# Debian ships OpenCV's CMake files only with all of its modules, which are a gigabyte to install.
find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
add_library(opencv INTERFACE)
target_include_directories(opencv SYSTEM INTERFACE ${OPENCV_INCLUDE})
foreach(part core imgproc imgcodecs videoio)
  find_library(OPENCV_${part} opencv_${part} REQUIRED)
  target_link_libraries(opencv INTERFACE ${OPENCV_${part}})
endforeach()
