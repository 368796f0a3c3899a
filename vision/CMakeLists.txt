sinew_module(vision sinew_formats)
target_link_libraries(sinew_vision PRIVATE opencv hwy::hwy PkgConfig::VIDEO)
