add_library(gtune_records records/json.cpp records/workload.cpp)
target_link_libraries(gtune_records PUBLIC gtune_common nlohmann_json::nlohmann_json PRIVATE fmt::fmt)

add_library(gtune_db connection.cpp counter_rows.cpp index_rows.cpp merge.cpp migrations.cpp refutation.cpp
                     run_options.cpp schema.cpp user_families.cpp store.cpp trace_rows.cpp trial_rows.cpp
                     winner_order.cpp winner_rows.cpp winners_file.cpp)
target_link_libraries(gtune_db PUBLIC gtune_records PRIVATE SQLiteCpp SQLite::SQLite3 fmt::fmt PkgConfig::xxhash)
set_source_files_properties(index_rows.cpp PROPERTIES COMPILE_OPTIONS -O2)

set(recording ${PROJECT_SOURCE_DIR}/examples/recorded_h100.tar.xz)
file(ARCHIVE_EXTRACT INPUT ${recording} DESTINATION ${PROJECT_BINARY_DIR}/share/gtune)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recording})
