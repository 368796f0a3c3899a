sinew_tests(server sinew_server sinew_client sinew_sim)
