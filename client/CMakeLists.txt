add_library(sinew_client STATIC socket_client.cpp)
sinew_target(sinew_client sinew_proto Boost::headers OpenSSL::SSL Threads::Threads)
sinew_cold(sinew_client)
# GCC 12 gives this falsely where an Asio socket that was never opened is moved.
target_compile_options(sinew_client PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_subdirectory(desktop)
