sinew_module(calibration sinew_vision)
target_link_libraries(sinew_calibration PRIVATE opencv_calibration Ceres::ceres)

sinew_join(sinew_calibration boards board*.cpp lens_fit.cpp link.cpp)
sinew_join(sinew_calibration steps clocks.cpp figures.cpp first_poses.cpp floor.cpp judge.cpp l_frame.cpp
           marker_check.cpp poses.cpp recordings.cpp refinement.cpp rests.cpp walk.cpp)
