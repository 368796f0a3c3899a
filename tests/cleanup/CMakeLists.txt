sinew_tests(cleanup sinew_pipeline sinew_sim)
add_dependencies(cleanup_tests sinew)
