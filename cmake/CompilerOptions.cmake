set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Most of gtune waits for a GPU, and -O1 builds it much sooner. Hot loops ask for -O3 themselves.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

# Parsing headers is most of a file's compile time, so a target's files are compiled together.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files at a time")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
# g++ collects no garbage below 1 GiB, which saves a tenth of the time on the largest units.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(GTUNE_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(${PROJECT_SOURCE_DIR})
