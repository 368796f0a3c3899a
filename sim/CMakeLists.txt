sinew_module(sim sinew_formats EXCEPT cameras)
sinew_module(sim_cameras sinew_sim sinew_vision FOLDERS cameras)
