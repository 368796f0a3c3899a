sinew_module(report sinew_pipeline sinew_calibration nlohmann_json::nlohmann_json)
sinew_cold(sinew_report)
