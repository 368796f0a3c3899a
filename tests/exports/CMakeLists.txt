sinew_tests(exports sinew_formats sinew_sim)
