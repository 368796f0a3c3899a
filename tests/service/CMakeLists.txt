sinew_tests(service sinew_server sinew_client sinew_sim)
add_dependencies(service_tests sinew)
