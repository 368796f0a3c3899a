sinew_tests(label sinew_sim sinew_formats)
