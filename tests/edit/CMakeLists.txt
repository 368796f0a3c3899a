sinew_tests(edit sinew_pipeline sinew_sim)
add_dependencies(edit_tests sinew)
