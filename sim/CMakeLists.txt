sinew_module(sim sinew_formats $<TARGET_NAME_IF_EXISTS:sinew_vision>)
