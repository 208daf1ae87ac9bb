add_library(gtune_stored gather.cpp sides.cpp)
target_link_libraries(gtune_stored PUBLIC gtune_analysis gtune_db PRIVATE fmt::fmt)
