add_library(sinew_client STATIC socket_client.cpp control_client.cpp)
sinew_target(sinew_client sinew_proto Boost::headers Threads::Threads)
sinew_cold(sinew_client)

add_subdirectory(desktop)
