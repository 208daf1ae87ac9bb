add_library(fake_driver SHARED fake_driver.cpp)
target_link_libraries(fake_driver PRIVATE gtune::cuda_headers)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

# Python loads the program as a library.
add_library(fake_steps OBJECT fake_program.cpp)
target_compile_options(fake_steps PRIVATE -g -fPIC)
target_link_libraries(fake_steps PUBLIC fake_cupti fake_driver Threads::Threads ${CMAKE_DL_LIBS})
add_executable(fake-program)
add_library(fake-library MODULE)
set_target_properties(fake-library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(fake-program PRIVATE fake_steps)
target_link_libraries(fake-library PRIVATE fake_steps)

gtune_add_test(capture_tests SOURCES gpu_sharing_test.cpp program_test.cpp python_test.cpp recording_test.cpp
                             RUNS fake-program fake-library)

if(NOT GTUNE_NVCC)
  return()
endif()

gtune_add_test(capture_tests SOURCES machine_code_test.cpp LIBRARIES gtune_annotated_cubin DEFINITIONS NVCC="${GTUNE_NVCC}")

add_custom_command(
  OUTPUT traced_program.o
  COMMAND ${GTUNE_COMPILER_LAUNCHER} ${GTUNE_NVCC} -std=c++17 -O2 -g -Xcompiler=-fPIC -ccbin ${CMAKE_CXX_COMPILER} -gencode arch=compute_75,code=compute_75
          -c ${CMAKE_CURRENT_SOURCE_DIR}/traced_program.cu -o traced_program.o
  DEPENDS traced_program.cu
  VERBATIM)
add_library(traced-library MODULE traced_program.o)
add_executable(traced-program traced_program.o)
add_dependencies(traced-program traced-library)
target_link_libraries(traced-library PRIVATE gtune::cudart)
target_link_libraries(traced-program PRIVATE gtune::cudart)
set_target_properties(traced-library traced-program PROPERTIES LINKER_LANGUAGE CXX
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

gtune_add_test(gpu_tests SOURCES misleading_gpu_test.cpp recording_gpu_test.cpp LIBRARIES gtune_gpu RUNS traced-program
                         LABEL gpu)

# nvcc links these itself, since kernels that launch kernels need a device link.
function(gtune_add_profiled_program name source)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${GTUNE_COMPILER_LAUNCHER} ${GTUNE_NVCC} -std=c++17 -O2 -ccbin ${CMAKE_CXX_COMPILER} ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${program}
    DEPENDS ${source}
    VERBATIM)
  add_custom_target(build-${name} DEPENDS ${program})
  add_dependencies(gpu_tests build-${name})
endfunction()

gtune_add_profiled_program(misleading-program misleading_program.cu -gencode arch=compute_75,code=compute_75)
# A device link takes machine code, not PTX.
gtune_add_profiled_program(nesting-program nesting_program.cu -rdc=true -arch=all-major)
