sinew_tests(fbx sinew_formats sinew_sim)
