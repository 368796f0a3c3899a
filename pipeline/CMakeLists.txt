sinew_module(pipeline sinew_formats sinew_sim sinew_dynamics Threads::Threads EXCEPT cameras simulation attach)
target_link_libraries(sinew_pipeline PUBLIC nlohmann_json::nlohmann_json PRIVATE OpenSSL::Crypto)
sinew_cold(sinew_pipeline)

sinew_module(pipeline_cameras sinew_pipeline sinew_vision sinew_sim_cameras FOLDERS cameras simulation attach)
sinew_cold(sinew_pipeline_cameras)
