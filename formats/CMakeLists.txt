sinew_module(formats sinew_core spdlog::spdlog tomlplusplus::tomlplusplus)
