find_package(benchmark REQUIRED)

# One program per file, each with a main() of its own.
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_custom_target(benchmarks)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  sinew_target(${name} sinew_pipeline_cameras benchmark::benchmark)
  add_dependencies(benchmarks ${name})
endforeach()

target_link_libraries(blobs_bench PRIVATE opencv hwy::hwy)
target_link_libraries(lit_bench PRIVATE opencv)
target_link_libraries(cheap_rig_bench PRIVATE sinew_server)
target_link_libraries(calibration_bench PRIVATE sinew_calibration)
target_link_libraries(stream_bench PRIVATE sinew_server sinew_client)
