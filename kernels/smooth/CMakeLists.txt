add_subdirectory(cpu)

add_library(gtune_smooth family.cpp interface.cpp space.cpp)
target_link_libraries(gtune_smooth PUBLIC gtune_family PRIVATE gtune_smooth_cpu OpenMP::OpenMP_CXX fmt::fmt)
gtune_embed_sources(gtune_smooth smooth_sources ${GTUNE_SHARED_KERNEL_SOURCES} *.hpp cuda/*.cuh cpu/*pp)
