sinew_tests(formats sinew_formats)
