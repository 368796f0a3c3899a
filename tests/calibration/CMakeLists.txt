sinew_tests(calibration sinew_calibration sinew_sim)
add_dependencies(calibration_tests sinew)
sinew_join(calibration_tests calibration *.cpp)
