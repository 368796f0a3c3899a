sinew_tests(detect sinew_pipeline sinew_sim)
add_dependencies(detect_tests sinew)
