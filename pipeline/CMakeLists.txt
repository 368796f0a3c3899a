sinew_module(pipeline sinew_formats sinew_vision sinew_sim sinew_dynamics Threads::Threads)
