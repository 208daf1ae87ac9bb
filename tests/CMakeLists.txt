find_package(GTest REQUIRED)
include(GoogleTest)

# gtune_add_test(NAME SOURCES file... LIBRARIES target... [LABEL label])
function(gtune_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LABEL "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(NOT arg_LABEL)
    set(arg_LABEL host)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600)
endfunction()

set(header_folder ${CMAKE_CURRENT_BINARY_DIR}/export)
set(nvcc_standard 17)

# gtune_nvcc_library(NAME SOURCE [FAMILY...]): SOURCE can include these families' exported headers. Its PTX runs
# on any supported GPU.
function(gtune_nvcc_library name source)
  set(warnings -Xcompiler=-Wall,-Wextra)
  if(GTUNE_WERROR)
    list(APPEND warnings -Xcompiler=-Werror -Werror=all-warnings)
  endif()
  cmake_path(ABSOLUTE_PATH source)
  list(TRANSFORM ARGN APPEND _header OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${name}.o
    COMMAND ${GTUNE_COMPILER_LAUNCHER} ${GTUNE_NVCC} -std=c++${nvcc_standard} -O1 -ccbin ${CMAKE_CXX_COMPILER} -gencode arch=compute_75,code=compute_75
            ${warnings} -I${PROJECT_SOURCE_DIR} -I${header_folder} -MD -MF ${name}.d -MT ${CMAKE_CURRENT_BINARY_DIR}/${name}.o
            -c ${source} -o ${name}.o
    DEPENDS ${source} ${headers}
    DEPFILE ${name}.d
    VERBATIM)
  add_library(${name} ${name}.o)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} INTERFACE gtune::cudart)
endfunction()

# Adds the folders here that are named after a family.
macro(gtune_add_family_folders)
  foreach(family IN LISTS GTUNE_FAMILIES)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${family})
      add_subdirectory(${family})
    endif()
  endforeach()
endmacro()

add_subdirectory(common)
add_subdirectory(db)
add_subdirectory(emulated_gpu)
add_subdirectory(export)
add_subdirectory(families)
add_subdirectory(kernels)
add_subdirectory(library)
add_subdirectory(mex_host)
add_subdirectory(profiler)
add_subdirectory(proof)
add_subdirectory(tuner)
if(GTUNE_HAS_VIEWER)
  add_subdirectory(viewer)
endif()
