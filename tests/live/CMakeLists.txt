find_library(OSCPACK oscpack REQUIRED)
sinew_tests(live sinew_server sinew_client ${OSCPACK})
add_dependencies(live_tests sinew)
