# Enables CUDA unless GTUNE_CUDA is off or there is no nvcc. Sets gtune_has_cuda, and gtune_system_libraries to
# what a static library needs. Expects gtune_architectures, the default.
option(GTUNE_CUDA "Build the kernels for a GPU; without them only the CPU version runs" ON)
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(gtune_has_cuda ${GTUNE_CUDA})
if(GTUNE_CUDA AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  unset(CMAKE_CUDA_COMPILER CACHE)
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin NO_CMAKE_FIND_ROOT_PATH)
  if(NOT CMAKE_CUDA_COMPILER)
    message(WARNING "nvcc was not found, so only the CPU version is built. "
                    "Name it in CMAKE_CUDA_COMPILER, or set GTUNE_CUDA=OFF.")
    set(gtune_has_cuda OFF)
  endif()
endif()

set(gtune_system_libraries -fopenmp -lstdc++ -lm -pthread)
if(gtune_has_cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "${gtune_architectures}" CACHE STRING "The GPUs to compile for")
  endif()
  if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
  endif()
  enable_language(CUDA)
  find_library(GTUNE_CUDART cudart_static PATHS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED NO_DEFAULT_PATH
               NO_CMAKE_FIND_ROOT_PATH)
  list(PREPEND gtune_system_libraries ${GTUNE_CUDART} -ldl -lrt)
endif()
