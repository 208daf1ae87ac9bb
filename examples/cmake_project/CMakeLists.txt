# Builds with no GPU, from winners that are committed beside it: cmake -B build && cmake --build build
# Those in tuned/ were recorded on the GPUs that they name. Write your own with `gtune export FAMILY -o FILE.json`.
cmake_minimum_required(VERSION 3.24)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90)
endif()
project(frames LANGUAGES CXX CUDA)
find_package(gtune 0.4 REQUIRED)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")

add_executable(frames main.cpp on_gpu.cu choices.cu)
file(GLOB smooth_results tuned/smooth_*.json)
gtune_export(TARGET frames FAMILY smooth DB ${smooth_results})
gtune_export(TARGET frames FAMILY histogram DB tuned/histogram.json)

add_executable(transposer ../specs/transpose_main.cu)
gtune_export(TARGET transposer SPEC ../specs/transpose.toml DB tuned/transpose.json)
