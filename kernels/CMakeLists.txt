# A family is a folder with a target gtune_NAME and, in NAME/family.hpp, a function gtune::NAME::family().
set(GTUNE_FAMILIES smooth conv reduce histogram add enhance CACHE INTERNAL "The built-in families")

set(GTUNE_SHARED_KERNEL_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/common/* ${CMAKE_CURRENT_SOURCE_DIR}/runtime/*
    ${PROJECT_SOURCE_DIR}/common/element_type.hpp
    CACHE INTERNAL "What every family embeds beside its own files")

add_library(gtune_family dataset.cpp elements.cpp family.cpp launch_list.cpp number_table.cpp setting.cpp source_tree.cpp
                         space.cpp table_labels.cpp test_plan.cpp probes/probes.cpp
                         enumeration/constrained_space.cpp enumeration/merged_count.cpp enumeration/parameter_group.cpp)
target_link_libraries(gtune_family PUBLIC gtune_records PRIVATE OpenMP::OpenMP_CXX fmt::fmt)
set_source_files_properties(elements.cpp PROPERTIES COMPILE_OPTIONS -O3)
gtune_embed_sources(gtune_family probe_sources common/* probes/*.cuh probes/array.hpp probes/comparison.hpp
                    ${PROJECT_SOURCE_DIR}/common/element_type.hpp)

add_library(gtune_built_in ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp)
foreach(family IN LISTS GTUNE_FAMILIES)
  add_subdirectory(${family})
  target_link_libraries(gtune_built_in PUBLIC gtune_${family})
  string(APPEND family_includes "#include \"kernels/${family}/family.hpp\"\n")
  string(APPEND family_addresses "&gtune::${family}::family(), ")
endforeach()
configure_file(built_in.cpp.in built_in.cpp @ONLY)
