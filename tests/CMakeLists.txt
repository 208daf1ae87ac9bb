find_package(GTest REQUIRED)
include(GoogleTest)

# Most tests wait for the product, and optimising them takes longer than they run.
add_compile_options(-O0)

# gtune_add_test(NAME SOURCES file... [LIBRARIES target...] [DEFINITIONS NAME=VALUE...] [RUNS target...] [LABEL label])
# adds to the test program NAME, which the first call creates. Each compiled unit pays several seconds for GoogleTest's
# and JSON's templates, so folders share programs. RUNS names the programs that the tests start.
function(gtune_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LABEL "SOURCES;LIBRARIES;DEFINITIONS;RUNS")
  if(NOT TARGET ${name})
    add_executable(${name})
    if(NOT arg_LABEL)
      set(arg_LABEL host)
    endif()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600)
  endif()
  target_sources(${name} PRIVATE ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE ${arg_DEFINITIONS})
  if(arg_RUNS)
    add_dependencies(${name} ${arg_RUNS})
  endif()
endfunction()

set(header_folder ${CMAKE_CURRENT_BINARY_DIR}/export)
set(nvcc_standard 17)

# gtune_nvcc_library(NAME SOURCE [FAMILY...] [ARCHITECTURE 80]): SOURCE can include these families' exported
# headers. Without ARCHITECTURE, its PTX runs on any supported GPU.
function(gtune_nvcc_library name source)
  cmake_parse_arguments(arg "" ARCHITECTURE "" ${ARGN})
  set(target compute_75)
  if(arg_ARCHITECTURE)
    set(target compute_${arg_ARCHITECTURE})
  endif()
  set(warnings -Xcompiler=-Wall,-Wextra)
  if(GTUNE_WERROR)
    list(APPEND warnings -Xcompiler=-Werror -Werror=all-warnings)
  endif()
  cmake_path(ABSOLUTE_PATH source)
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND _header OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${name}.o
    COMMAND ${GTUNE_COMPILER_LAUNCHER} ${GTUNE_NVCC} -std=c++${nvcc_standard} -O1 -ccbin ${CMAKE_CXX_COMPILER} -gencode arch=${target},code=${target}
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
