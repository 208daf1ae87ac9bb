file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/recorded_h100.tar.xz DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS recorded_h100.tar.xz)

gtune_add_test(command_tests
  SOURCES apply_data_test.cpp apply_test.cpp bad_input_test.cpp compare_check_test.cpp explain_test.cpp export_test.cpp
          families_test.cpp faults_test.cpp profile_test.cpp results_test.cpp sweep_test.cpp users_files_test.cpp
          ../../db/examples.cpp
  LIBRARIES gtune_built_in gtune_fake_program gtune_test_user
  DEFINITIONS GTUNE_RECORDED_SWEEPS="${CMAKE_CURRENT_BINARY_DIR}/recorded_h100.db" GTUNE_SOURCE="${PROJECT_SOURCE_DIR}"
              GTUNE_SCHEMA_1="${PROJECT_SOURCE_DIR}/tests/db/schema_1.sqlite"
  RUNS gtune)
