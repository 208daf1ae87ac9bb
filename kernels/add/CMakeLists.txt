add_library(gtune_add family.cpp interface.cpp cpu/add_cpu.cpp)
set_source_files_properties(cpu/add_cpu.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
target_link_libraries(gtune_add PUBLIC gtune_family PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
gtune_embed_sources(gtune_add add_sources ${GTUNE_SHARED_KERNEL_SOURCES} *.hpp cuda/*.cuh cpu/*pp)
