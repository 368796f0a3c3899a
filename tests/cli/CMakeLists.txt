sinew_tests(cli sinew_pipeline_cameras)
add_dependencies(cli_tests sinew)
