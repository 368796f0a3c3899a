sinew_module(sim sinew_formats sinew_vision)
