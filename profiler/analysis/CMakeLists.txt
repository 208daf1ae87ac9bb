add_library(gtune_analysis
  floor.cpp
  split.cpp)
target_link_libraries(gtune_analysis PUBLIC gtune_records PRIVATE fmt::fmt)
