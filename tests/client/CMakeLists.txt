# The tutorial takes some forty clicks, each drawn on the CPU.
set(test_seconds 300)
sinew_tests(client sinew_desktop sinew_server opencv)
add_dependencies(client_tests sinew-view)
