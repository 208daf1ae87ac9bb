gtune_add_test(command_line_tests
  SOURCES apply_data_test.cpp apply_test.cpp bad_input_test.cpp export_test.cpp families_test.cpp
          results_test.cpp sweep_test.cpp users_files_test.cpp
  LIBRARIES gtune_built_in gtune_test_user)
add_dependencies(command_line_tests gtune)
set_source_files_properties(export_test.cpp PROPERTIES COMPILE_DEFINITIONS GTUNE_SOURCE="${PROJECT_SOURCE_DIR}")

gtune_add_test(apply_spec_test SOURCES apply_spec_test.cpp ../frontends/spec/emulated.cpp LIBRARIES gtune_test_user)
target_compile_definitions(apply_spec_test PRIVATE GTUNE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples/specs"
                                                   GTUNE_CASES="${PROJECT_SOURCE_DIR}/tests/tuner/frontends/spec/cases")
add_dependencies(apply_spec_test emulated-gtune)

gtune_add_test(profile_command_test SOURCES profile_test.cpp LIBRARIES gtune_fake_program gtune_test_user)
add_dependencies(profile_command_test gtune)

gtune_add_test(compare_check_test SOURCES compare_check_test.cpp ../../db/examples.cpp LIBRARIES gtune_db gtune_test_user)
add_dependencies(compare_check_test gtune)

file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/recorded_h100.tar.xz DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS recorded_h100.tar.xz)
gtune_add_test(explain_command_test SOURCES explain_test.cpp LIBRARIES gtune_test_user)
target_compile_definitions(explain_command_test PRIVATE GTUNE_RECORDED_SWEEPS="${CMAKE_CURRENT_BINARY_DIR}/recorded_h100.db"
                                                        GTUNE_SCHEMA_1="${PROJECT_SOURCE_DIR}/tests/db/schema_1.sqlite")
add_dependencies(explain_command_test gtune)

gtune_add_test(fault_tests SOURCES faults_test.cpp LIBRARIES gtune_test_user)
add_dependencies(fault_tests gtune)
