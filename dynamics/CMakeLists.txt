sinew_module(dynamics sinew_formats)
target_link_libraries(sinew_dynamics PRIVATE PkgConfig::BULLET)
sinew_cold(sinew_dynamics)
