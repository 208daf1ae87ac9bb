foreach(archive recorded_h100.tar.xz misleading_h100.tar.xz)
  file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/${archive} DESTINATION ${CMAKE_CURRENT_BINARY_DIR})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archive})
endforeach()
gtune_add_test(analysis_tests
  SOURCES misleading_test.cpp planted_test.cpp
  LIBRARIES gtune_db gtune_machine_code
  DEFINITIONS GTUNE_PLANTED="${CMAKE_CURRENT_BINARY_DIR}" GTUNE_PLANTED_SOURCES="${PROJECT_SOURCE_DIR}/examples/planted")

# prove.py builds these for the GPU at hand. Here they are only held to the warnings.
if(GTUNE_NVCC)
  file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/planted/*.cu)
  foreach(program IN LISTS programs ITEMS cost.cu)
    cmake_path(GET program STEM name)
    gtune_nvcc_library(planted_${name} ${program})
  endforeach()
  # The recordings have no machine code, so the test adds it.
  foreach(program IN LISTS programs)
    cmake_path(GET program STEM name)
    add_custom_command(
      OUTPUT ${name}.cubin
      COMMAND ${GTUNE_NVCC} -std=c++17 -ccbin ${CMAKE_CXX_COMPILER} -arch=sm_90 -cubin ${program} -o ${name}.cubin
      DEPENDS ${program}
      VERBATIM)
    list(APPEND cubins ${name}.cubin)
  endforeach()
  add_custom_target(planted-cubins DEPENDS ${cubins})
  add_dependencies(analysis_tests planted-cubins)
  find_library(GTUNE_CUBLAS_LIBRARY cublas PATHS ${GTUNE_CUDA_LIBRARY_DIR} NO_DEFAULT_PATH)
  file(GLOB sets LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/*)
  foreach(set IN LISTS sets)
    file(GLOB programs CONFIGURE_DEPENDS programs/${set}/*.cu)
    foreach(program IN LISTS programs)
      cmake_path(GET program STEM name)
      file(STRINGS ${program} uses_cublas REGEX "^#include <cublas")
      if(GTUNE_CUBLAS_LIBRARY OR NOT uses_cublas)
        gtune_nvcc_library(${set}_${name} ${program} ARCHITECTURE 80)
      endif()
    endforeach()
  endforeach()
endif()
