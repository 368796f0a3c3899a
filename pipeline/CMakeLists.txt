sinew_module(pipeline sinew_formats sinew_vision sinew_sim sinew_dynamics Threads::Threads)
target_link_libraries(sinew_pipeline PUBLIC nlohmann_json::nlohmann_json PRIVATE OpenSSL::Crypto)
sinew_cold(sinew_pipeline)
