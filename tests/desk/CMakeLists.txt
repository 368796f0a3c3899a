sinew_tests(desk sinew_desktop sinew_server)
add_dependencies(desk_tests sinew)
