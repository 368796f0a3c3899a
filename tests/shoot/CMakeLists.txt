find_library(OSCPACK oscpack REQUIRED)
sinew_tests(shoot sinew_server sinew_client sinew_sim ${OSCPACK} pugixml)
add_dependencies(shoot_tests sinew sinew_blender)
