sinew_module(vision sinew_media)
target_link_libraries(sinew_vision PRIVATE opencv hwy::hwy PkgConfig::VIDEO)
