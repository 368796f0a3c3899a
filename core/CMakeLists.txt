sinew_module(core)
target_compile_options(sinew_core PRIVATE $<$<CONFIG:Release>:-O3>)
