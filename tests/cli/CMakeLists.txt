sinew_tests(cli sinew_formats $<TARGET_NAME_IF_EXISTS:sinew_sim>)
add_dependencies(cli_tests sinew)
