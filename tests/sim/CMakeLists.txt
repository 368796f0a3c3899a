sinew_tests(sim sinew_sim_cameras)
