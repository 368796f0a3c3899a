pkg_check_modules(text_libraries REQUIRED IMPORTED_TARGET GLOBAL absl_strings icu-uc liburiparser)
pkg_check_modules(gio REQUIRED IMPORTED_TARGET gio-2.0)
find_library(UNISTRING unistring REQUIRED)
# Both ask for flags that the precompiled header is made without.
set_property(TARGET PkgConfig::gio PkgConfig::text_libraries PROPERTY INTERFACE_COMPILE_OPTIONS "")

sinew_module(platform EXCEPT glib)
target_link_libraries(sinew_platform PRIVATE PkgConfig::text_libraries ${UNISTRING})
sinew_cold(sinew_platform)

sinew_module(platform_glib FOLDERS glib)
target_link_libraries(sinew_platform_glib PRIVATE PkgConfig::gio)
sinew_cold(sinew_platform_glib)
