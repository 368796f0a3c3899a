sinew_tests(vision sinew_vision sinew_sim opencv hwy::hwy)
