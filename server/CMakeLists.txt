sinew_module(server sinew_proto sinew_pipeline sinew_sim Boost::headers Threads::Threads
             $<TARGET_NAME_IF_EXISTS:sinew_vision>)
