sinew_tests(sim sinew_sim)
