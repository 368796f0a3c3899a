sinew_module(pipeline sinew_formats sinew_vision sinew_sim Threads::Threads)
