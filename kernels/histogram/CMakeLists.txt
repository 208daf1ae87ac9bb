add_library(gtune_histogram family.cpp interface.cpp cpu/histogram_cpu.cpp)
set_source_files_properties(cpu/histogram_cpu.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(gtune_histogram PUBLIC gtune_family PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
gtune_embed_sources(gtune_histogram histogram_sources ${GTUNE_SHARED_KERNEL_SOURCES} *.hpp cuda/*.cuh cpu/*pp)
