# The tutorial takes some forty clicks, each drawn on the CPU.
math(EXPR test_seconds "${test_seconds} * 5 / 2")
sinew_tests(client sinew_desktop sinew_server opencv)
add_dependencies(client_tests sinew-view)
