sinew_tests(client sinew_desktop sinew_server opencv)
add_dependencies(client_tests sinew-view)
