sinew_tests(retarget sinew_pipeline sinew_sim)
add_dependencies(retarget_tests sinew)
