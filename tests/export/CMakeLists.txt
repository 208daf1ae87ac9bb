gtune_add_test(tuner_tests
  SOURCES header_test.cpp perfetto_test.cpp
  LIBRARIES gtune_built_in gtune_cli gtune::cuda_headers
  DEFINITIONS GTUNE_RECORDED_WINNERS="${CMAKE_CURRENT_SOURCE_DIR}/smooth/recorded_h100_winners.json"
              GTUNE_CXX="${CMAKE_CXX_COMPILER}")

add_library(plan_example example.cpp)
target_link_libraries(plan_example PUBLIC gtune_family gtune::cudart GTest::gtest)
target_compile_options(plan_example PRIVATE -O1)

add_subdirectory(emulated)

# What follows compares large images on a GPU.
add_compile_options(-O1)

if(NOT GTUNE_NVCC)
  message(STATUS "There is no nvcc, so the exported launchers' tests and the benchmarks are left out")
  return()
endif()

# gtune_exported_plan(FAMILY) exports FAMILY_tuned.h from the winners that were recorded on an H100 80GB HBM3, and
# builds plan.cu on it as the library FAMILY_plan.
function(gtune_exported_plan family)
  set(winners ${CMAKE_CURRENT_SOURCE_DIR}/recorded_h100_winners.json)
  set(header ${header_folder}/${family}_tuned.h)
  add_custom_command(OUTPUT ${header}
                     COMMAND gtune export ${family} --db ${winners} -o ${header}.new
                     COMMAND ${CMAKE_COMMAND} -E copy_if_different ${header}.new ${header}
                     DEPENDS gtune ${winners} VERBATIM)
  add_custom_target(${family}_header DEPENDS ${header})
  gtune_nvcc_library(${family}_plan plan.cu ${family})
endfunction()

# Its tests join each program that links it.
add_library(plan_ordering OBJECT ordering.cpp)
target_link_libraries(plan_ordering PUBLIC plan_example)

gtune_add_family_folders()

block()
  set(nvcc_standard 20)
  gtune_nvcc_library(released_program_main released_0_4.cu ${GTUNE_FAMILIES})
endblock()
add_executable(released_program ${CMAKE_CURRENT_BINARY_DIR}/released_program_main.o)
set_target_properties(released_program PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(released_program PRIVATE released_program_main)

add_subdirectory(../benchmarks ../benchmarks)
