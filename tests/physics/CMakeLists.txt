sinew_tests(physics sinew_pipeline)
add_dependencies(physics_tests sinew)
