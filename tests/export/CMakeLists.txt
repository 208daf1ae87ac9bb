# Winners of a default sweep, recorded on an H100 80GB HBM3.
set(recorded_winners ${CMAKE_CURRENT_SOURCE_DIR}/data/recorded_h100_winners.json)

gtune_add_test(header_test SOURCES header_test.cpp LIBRARIES gtune_cli gtune_smooth gtune::cuda_headers)
target_compile_definitions(header_test PRIVATE GTUNE_RECORDED_WINNERS="${recorded_winners}"
                                               GTUNE_CXX="${CMAKE_CXX_COMPILER}")

if(NOT GTUNE_NVCC)
  message(STATUS "There is no nvcc, so the exported launcher's tests and the benchmarks are left out")
  return()
endif()

set(header_folder ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT smooth_tuned.h
                   COMMAND gtune export smooth --db ${recorded_winners} -o smooth_tuned.h
                   DEPENDS gtune ${recorded_winners} VERBATIM)
add_custom_target(recorded_header DEPENDS smooth_tuned.h)

# gtune_nvcc_library(NAME SOURCE): SOURCE can include the exported header. Its PTX runs on any supported card.
function(gtune_nvcc_library name source)
  set(warnings -Xcompiler=-Wall,-Wextra)
  if(GTUNE_WERROR)
    list(APPEND warnings -Xcompiler=-Werror -Werror=all-warnings)
  endif()
  add_custom_command(
    OUTPUT ${name}.o
    COMMAND ${GTUNE_NVCC} -std=c++17 -O1 -ccbin ${CMAKE_CXX_COMPILER} -gencode arch=compute_75,code=compute_75
            ${warnings} -I${PROJECT_SOURCE_DIR} -I${header_folder} -MD -MF ${name}.d -c ${source} -o ${name}.o
    DEPENDS ${source} recorded_header ${header_folder}/smooth_tuned.h
    DEPFILE ${name}.d
    VERBATIM)
  add_library(${name} ${name}.o)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} INTERFACE gtune::cudart)
endfunction()

gtune_nvcc_library(exported_plan ${CMAKE_CURRENT_SOURCE_DIR}/any_plan.cu)
gtune_add_test(plan_errors_test SOURCES plan_errors_test.cpp LIBRARIES exported_plan)
gtune_add_test(plan_test SOURCES plan_test.cpp LIBRARIES exported_plan gtune_smooth LABEL gpu)

gtune_nvcc_library(example_main ${PROJECT_SOURCE_DIR}/examples/tuned_header/main.cu)
add_executable(tuned_header_example ${CMAKE_CURRENT_BINARY_DIR}/example_main.o)
set_target_properties(tuned_header_example PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(tuned_header_example PRIVATE example_main)

add_subdirectory(../benchmarks ../benchmarks)
