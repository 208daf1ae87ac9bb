add_library(gtune_analysis split.cpp)
