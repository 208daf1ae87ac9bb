add_subdirectory(cpu)

add_library(gtune_conv adaptation.cpp agreement.cpp family.cpp interface.cpp space.cpp)
set_source_files_properties(agreement.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(gtune_conv PUBLIC gtune_family gtune_conv_cpu PRIVATE fmt::fmt)
gtune_embed_sources(gtune_conv conv_sources ${GTUNE_SHARED_KERNEL_SOURCES} *.hpp cuda/*.cuh cpu/*pp)
