pkg_check_modules(liblo REQUIRED IMPORTED_TARGET liblo)
sinew_module(server sinew_proto sinew_pipeline sinew_sim Boost::headers Threads::Threads)
target_link_libraries(sinew_server PRIVATE PkgConfig::liblo)
sinew_cold(sinew_server)
