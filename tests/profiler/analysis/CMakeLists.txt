find_package(rapidcheck REQUIRED)

gtune_add_test(analysis_test
  SOURCES recorded_traces_test.cpp split_test.cpp split_property_test.cpp
  LIBRARIES gtune_analysis gtune_records rapidcheck)
target_compile_definitions(analysis_test PRIVATE GTUNE_RECORDED_TRACES="${PROJECT_SOURCE_DIR}/tests/profiler/data")

add_library(gtune_scripted_program scripted_program.cpp)
target_link_libraries(gtune_scripted_program PUBLIC gtune_analysis)

gtune_add_test(program_analysis_test SOURCES call_rules_test.cpp program_test.cpp LIBRARIES gtune_scripted_program)
