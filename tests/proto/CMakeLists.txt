sinew_tests(proto sinew_proto)
