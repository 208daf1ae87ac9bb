add_library(gtune_reduce family.cpp interface.cpp from_records.cpp patterns.cpp space.cpp cpu/reduce_cpu.cpp cpu/reference.cpp)
set_source_files_properties(cpu/reduce_cpu.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(gtune_reduce PUBLIC gtune_family PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
gtune_embed_sources(gtune_reduce reduce_sources ${GTUNE_SHARED_KERNEL_SOURCES} *.hpp cuda/*.cuh cpu/*pp)
