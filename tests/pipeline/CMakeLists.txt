sinew_tests(pipeline sinew_pipeline sinew_sim)
