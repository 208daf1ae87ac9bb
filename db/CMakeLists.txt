add_library(gtune_records files.cpp records/clock.cpp records/hash.cpp records/json.cpp records/workload.cpp)
target_link_libraries(gtune_records PUBLIC nlohmann_json::nlohmann_json PRIVATE fmt::fmt PkgConfig::xxhash)
