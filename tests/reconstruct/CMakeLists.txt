sinew_tests(reconstruct sinew_sim)
