pkg_check_modules(liblo REQUIRED IMPORTED_TARGET liblo)
find_library(NATS nats REQUIRED)
find_library(PROMETHEUS prometheus-cpp-core REQUIRED)
sinew_module(server sinew_proto sinew_pipeline_cameras sinew_calibration Boost::headers Threads::Threads)
target_link_libraries(sinew_server PRIVATE sinew_platform_glib PkgConfig::liblo OpenSSL::SSL pugixml ${NATS} ${PROMETHEUS})
sinew_cold(sinew_server)
# GCC 12 gives this falsely for inlined std::string code.
target_compile_options(sinew_server PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
