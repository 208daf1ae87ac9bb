find_package(rapidcheck REQUIRED)

add_library(gtune_fake_program fake_program.cpp)
target_link_libraries(gtune_fake_program PUBLIC gtune_analysis)

gtune_add_test(analysis_tests
  SOURCES call_rules_test.cpp code_causes_test.cpp comparison_test.cpp kernel_rules_test.cpp misleading_test.cpp
          program_test.cpp recorded_kernels.cpp recorded_kernels_test.cpp recorded_traces_test.cpp
          scripts_test.cpp time_breakdown_property_test.cpp time_breakdown_test.cpp trial/explain_trial_test.cpp
  LIBRARIES gtune_fake_program gtune::cuda_headers rapidcheck
  DEFINITIONS GTUNE_RECORDED_TRACES="${PROJECT_SOURCE_DIR}/tests/profiler/data")
