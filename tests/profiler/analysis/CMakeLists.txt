find_package(rapidcheck REQUIRED)

gtune_add_test(analysis_test
  SOURCES recorded_traces_test.cpp time_breakdown_test.cpp time_breakdown_property_test.cpp
  LIBRARIES gtune_analysis gtune_records rapidcheck)
target_compile_definitions(analysis_test PRIVATE GTUNE_RECORDED_TRACES="${PROJECT_SOURCE_DIR}/tests/profiler/data")

add_library(gtune_fake_program fake_program.cpp)
target_link_libraries(gtune_fake_program PUBLIC gtune_analysis)

gtune_add_test(program_analysis_test SOURCES call_rules_test.cpp misleading_test.cpp program_test.cpp
                                     LIBRARIES gtune_fake_program)

gtune_add_test(kernel_analysis_test SOURCES kernel_rules_test.cpp recorded_kernels.cpp recorded_kernels_test.cpp
                                    LIBRARIES gtune_analysis gtune::cuda_headers)
target_compile_definitions(kernel_analysis_test PRIVATE GTUNE_RECORDED_TRACES="${PROJECT_SOURCE_DIR}/tests/profiler/data")
target_compile_options(kernel_analysis_test PRIVATE -O0)
add_subdirectory(trial)

gtune_add_test(comparison_test SOURCES comparison_test.cpp LIBRARIES gtune_analysis)
