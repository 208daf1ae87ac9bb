# Defines gtune::cuda_headers, gtune::cudart (static) and gtune::nvrtc. Each NAME=VALUE that
# scripts/find-cuda prints becomes GTUNE_<NAME>, among them GTUNE_NVCC (empty if there is none),
# GTUNE_CUDA_LIBRARY_DIR and GTUNE_CUPTI_LIBRARY_DIR.
# CMake's FindCUDAToolkit will not do: it needs nvcc and unversioned libraries, which the wheels lack.
function(gtune_find_cuda)
  if(CUDAToolkit_ROOT)
    set(ENV{CUDAToolkit_ROOT} "${CUDAToolkit_ROOT}")
  endif()
  execute_process(
    COMMAND bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../scripts/find-cuda
    RESULT_VARIABLE status
    OUTPUT_VARIABLE parts
    ERROR_VARIABLE reasons
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "gtune needs CUDA 12.8 or later, in a version that the driver can run:\n${reasons}"
                        "Run scripts/run, which installs one into .deps/, or set CUDAToolkit_ROOT.")
  endif()
  string(REPLACE "\n" ";" parts "${parts}")
  set(GTUNE_CUDA_PARTS "${parts}" CACHE INTERNAL "Lets the scripts see that the toolkit has changed")
  foreach(part IN LISTS parts)
    string(REGEX MATCH "^([A-Z_]+)=(.*)" part "${part}")
    set(GTUNE_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" PARENT_SCOPE)
  endforeach()
endfunction()

gtune_find_cuda()
message(STATUS "Found CUDA ${GTUNE_CUDA_VERSION}: ${GTUNE_CUDA_ROOT}")

add_library(gtune::cuda_headers INTERFACE IMPORTED)
target_include_directories(gtune::cuda_headers INTERFACE ${GTUNE_CUDA_INCLUDE_DIR} ${GTUNE_CUPTI_INCLUDE_DIR})

add_library(gtune::cudart INTERFACE IMPORTED)
target_link_libraries(gtune::cudart INTERFACE gtune::cuda_headers ${GTUNE_CUDART_LIBRARY} Threads::Threads
                                              ${CMAKE_DL_LIBS} rt)

add_library(gtune::nvrtc INTERFACE IMPORTED)
target_link_libraries(gtune::nvrtc INTERFACE gtune::cuda_headers ${GTUNE_NVRTC_LIBRARY})
# NVRTC dlopens libnvrtc-builtins. That search reads the program's RPATH, but not the default RUNPATH.
target_link_options(gtune::nvrtc INTERFACE "LINKER:--disable-new-dtags,-rpath,${GTUNE_CUDA_LIBRARY_DIR}")
