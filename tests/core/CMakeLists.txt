sinew_tests(core sinew_sim sinew_formats)
