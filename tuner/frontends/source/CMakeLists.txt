# Only gtune-draft links this library, so gtune builds and runs without libclang.
find_path(GTUNE_CLANG_HEADERS clang-c/Index.h PATHS /usr/lib/llvm-19/include /usr/lib64/llvm19/include NO_DEFAULT_PATH)
find_library(GTUNE_CLANG_LIBRARY clang PATHS ${GTUNE_CLANG_HEADERS}/.. PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
find_path(GTUNE_CLANG_RESOURCES include/__clang_cuda_runtime_wrapper.h
          PATHS ${GTUNE_CLANG_HEADERS}/../lib/clang/19 /usr/lib/clang/19 NO_DEFAULT_PATH)
set(found OFF)
if(GTUNE_CLANG_HEADERS AND GTUNE_CLANG_LIBRARY AND GTUNE_CLANG_RESOURCES)
  set(found ON)
endif()
# The scripts configure again if this is off after they have installed libclang.
set(GTUNE_HAS_LIBCLANG ${found} CACHE INTERNAL "")
if(NOT GTUNE_HAS_LIBCLANG)
  message(STATUS "libclang 19 is missing, so `gtune init` will not work")
  return()
endif()

add_library(gtune_source
  calls.cpp
  cursor.cpp
  data_type.cpp
  expressions.cpp
  implied_launch.cpp
  index_bounds.cpp
  kernel_uses.cpp
  kernels.cpp
  launch.cpp
  launch_numbers.cpp
  number.cpp
  origins.cpp
  places.cpp
  state.cpp
  statements.cpp
  thread_layout.cpp
  translation_unit.cpp)
target_include_directories(gtune_source SYSTEM PUBLIC ${GTUNE_CLANG_HEADERS})
target_link_libraries(gtune_source PUBLIC gtune_common PRIVATE fmt::fmt ${GTUNE_CLANG_LIBRARY})
target_compile_definitions(gtune_source PRIVATE GTUNE_CLANG_RESOURCES="${GTUNE_CLANG_RESOURCES}"
                                                GTUNE_CUDA_INCLUDE_DIR="${GTUNE_CUDA_INCLUDE_DIR}")
