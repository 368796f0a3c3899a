sinew_tests(core)
