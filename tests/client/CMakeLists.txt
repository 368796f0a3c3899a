sinew_tests(client sinew_desktop sinew_server)
add_dependencies(client_tests sinew-view)
