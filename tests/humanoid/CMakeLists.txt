sinew_tests(humanoid sinew_formats)
