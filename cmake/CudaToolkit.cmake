# Defines gtune::cuda_headers, gtune::cudart (static), gtune::nvrtc, GTUNE_NVCC, GTUNE_CUDA_LIBRARY_DIR
# and GTUNE_CUPTI_LIBRARY_DIR.
set(GTUNE_CUDA_ROOT /usr/local/cuda)
set(GTUNE_NVCC ${GTUNE_CUDA_ROOT}/bin/nvcc)
set(GTUNE_CUDA_LIBRARY_DIR ${GTUNE_CUDA_ROOT}/lib64)
set(GTUNE_CUPTI_LIBRARY_DIR ${GTUNE_CUDA_ROOT}/lib64)
add_library(gtune::cuda_headers INTERFACE IMPORTED)
target_include_directories(gtune::cuda_headers INTERFACE ${GTUNE_CUDA_ROOT}/include)
add_library(gtune::cudart INTERFACE IMPORTED)
target_link_libraries(gtune::cudart INTERFACE gtune::cuda_headers ${GTUNE_CUDA_LIBRARY_DIR}/libcudart_static.a
                                              Threads::Threads ${CMAKE_DL_LIBS} rt)
add_library(gtune::nvrtc INTERFACE IMPORTED)
target_link_libraries(gtune::nvrtc INTERFACE gtune::cuda_headers ${GTUNE_CUDA_LIBRARY_DIR}/libnvrtc.so)
