sinew_tests(kept sinew_server sinew_client)
add_dependencies(kept_tests sinew)
