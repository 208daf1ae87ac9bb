# A family is a folder that calls gtune_add_family. built_in.hpp lists the families too.
set(GTUNE_FAMILIES smooth conv reduce histogram add enhance CACHE INTERNAL "The built-in families")

set(GTUNE_SHARED_KERNEL_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/common/* ${CMAKE_CURRENT_SOURCE_DIR}/runtime/*
    ${PROJECT_SOURCE_DIR}/common/element_type.hpp
    CACHE INTERNAL "What every family embeds beside its own files")

add_library(gtune_family dataset.cpp elements.cpp family.cpp launch_list.cpp number_table.cpp setting.cpp source_tree.cpp
                         space.cpp test_plan.cpp probes/probes.cpp
                         enumeration/constrained_space.cpp enumeration/parameter_group.cpp)
target_link_libraries(gtune_family PUBLIC gtune_records PRIVATE OpenMP::OpenMP_CXX fmt::fmt)
set_source_files_properties(elements.cpp PROPERTIES COMPILE_OPTIONS -O3)
gtune_embed_sources(gtune_family probe_sources common/* probes/*.cuh probes/array.hpp probes/comparison.hpp
                    ${PROJECT_SOURCE_DIR}/common/element_type.hpp)

# gtune_add_family(NAME SOURCE... [HOT SOURCE...] [USES FAMILY...]) builds family.cpp and the sources as gtune_NAME. It
# optimises the HOT sources fully, and embeds the family's files together with those of the families that it USES.
function(gtune_add_family name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HOT;USES")
  add_library(gtune_${name} family.cpp ${arg_UNPARSED_ARGUMENTS} ${arg_HOT})
  set_property(SOURCE ${arg_HOT} PROPERTY COMPILE_OPTIONS ${hot_options})
  set(embedded ${GTUNE_SHARED_KERNEL_SOURCES})
  foreach(family ${name} ${arg_USES})
    set(folder ${PROJECT_SOURCE_DIR}/kernels/${family})
    list(APPEND embedded ${folder}/*.hpp ${folder}/cuda/*.cuh ${folder}/cpu/*pp)
  endforeach()
  gtune_embed_sources(gtune_${name} ${name}_sources ${embedded})
  list(TRANSFORM arg_USES PREPEND gtune_)
  target_link_libraries(gtune_${name} PUBLIC gtune_family PRIVATE ${arg_USES} fmt::fmt OpenMP::OpenMP_CXX)
endfunction()

# Without trapping maths the compiler may turn the branches in half rounding into vector selects.
set(hot_options -O3 -fno-trapping-math)

add_library(gtune_built_in INTERFACE)
foreach(family IN LISTS GTUNE_FAMILIES)
  add_subdirectory(${family})
  target_link_libraries(gtune_built_in INTERFACE gtune_${family})
endforeach()
