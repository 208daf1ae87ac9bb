# Built here on the recorded winners and without NPP, so that it keeps compiling. scripts/benchmark builds
# it on fresh ones.
find_package(benchmark REQUIRED)
gtune_nvcc_library(plain_peer ${CMAKE_CURRENT_SOURCE_DIR}/plain_peer.cu)
add_executable(smooth_benchmark npp_peer.cpp smooth_benchmark.cpp)
target_link_libraries(smooth_benchmark PRIVATE benchmark::benchmark exported_plan plain_peer)
