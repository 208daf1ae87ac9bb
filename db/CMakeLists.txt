add_library(gtune_records records/workload.cpp)
