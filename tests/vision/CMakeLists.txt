sinew_tests(vision sinew_vision sinew_sim_cameras opencv hwy::hwy)
