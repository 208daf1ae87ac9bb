# A toolchain for 64-bit Arm boards: cmake -B build --toolchain aarch64.cmake -DCMAKE_CUDA_ARCHITECTURES=87
# The kernels also need NVIDIA's cross-compiling toolkit for the board. -DGTUNE_CUDA=OFF leaves them out.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
