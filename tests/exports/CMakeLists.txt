sinew_tests(exports sinew_formats sinew_sim)
add_dependencies(exports_tests sinew)
