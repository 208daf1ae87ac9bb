add_library(gtune_enhance adaptation.cpp family.cpp interface.cpp settings.cpp space.cpp cpu/curve_table.cpp cpu/enhance_cpu.cpp
                          cpu/look_up.cpp cpu/reference.cpp)
set_source_files_properties(cpu/look_up.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(gtune_enhance PUBLIC gtune_family PRIVATE gtune_conv gtune_histogram gtune_smooth
                                                                gtune_smooth_cpu fmt::fmt OpenMP::OpenMP_CXX)

set(embedded ${GTUNE_SHARED_KERNEL_SOURCES})
foreach(family enhance smooth conv histogram)
  cmake_path(SET folder NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../${family})
  list(APPEND embedded ${folder}/*.hpp ${folder}/cuda/*.cuh ${folder}/cpu/*pp)
endforeach()
gtune_embed_sources(gtune_enhance enhance_sources ${embedded})
