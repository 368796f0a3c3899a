sinew_tests(scout sinew_pipeline sinew_sim)
add_dependencies(scout_tests sinew)
