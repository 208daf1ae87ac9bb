gtune_add_test(db_tests
  SOURCES database_file_test.cpp examples.cpp merge_test.cpp migration_test.cpp records_test.cpp
          runs_test.cpp store_test.cpp views_test.cpp winners_file_test.cpp winners_test.cpp
  LIBRARIES gtune_db SQLiteCpp
  DEFINITIONS GTUNE_DATABASE_PAGE="${PROJECT_SOURCE_DIR}/docs/reference/database.md"
              GTUNE_SCHEMA_1="${CMAKE_CURRENT_SOURCE_DIR}/schema_1.sqlite"
              GTUNE_SCHEMA_3="${CMAKE_CURRENT_SOURCE_DIR}/schema_3.sqlite")
