sinew_module(core)
