add_library(sinew_client STATIC socket_client.cpp control_client.cpp)
sinew_target(sinew_client sinew_proto Boost::headers Threads::Threads)
# Beast takes far longer to optimise fully than one connection could ever gain.
target_compile_options(sinew_client PRIVATE $<$<CONFIG:Release>:-O1>)

add_subdirectory(desktop)
