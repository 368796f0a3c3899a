pkg_check_modules(live_sound REQUIRED IMPORTED_TARGET alsa ltc)

sinew_module(media sinew_formats)
target_link_libraries(sinew_media PRIVATE PkgConfig::VIDEO PkgConfig::live_sound)
sinew_cold(sinew_media)
