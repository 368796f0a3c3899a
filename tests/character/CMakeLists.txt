sinew_tests(character sinew_formats sinew_sim PkgConfig::character_libraries
            meshoptimizer::meshoptimizer)
add_dependencies(character_tests sinew)
