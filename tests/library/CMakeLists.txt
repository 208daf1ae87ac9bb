# The C calls, without a GPU. tests/installed builds the exported folders.
file(GLOB calls CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/library/api.cpp)
gtune_add_test(c_calls_test SOURCES c_calls_test.cpp fork_test.cpp ${calls} LIBRARIES gtune_built_in OpenMP::OpenMP_CXX)

# Users compile these. Here they meet the project's warnings and clang-tidy.
file(GLOB tools CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/library/tool.cpp)
add_library(tools OBJECT ${tools} ${PROJECT_SOURCE_DIR}/tuner/export/library/tool_main.cpp)
target_compile_definitions(tools PRIVATE GTUNE_FAMILY="any")
set_target_properties(tools PROPERTIES UNITY_BUILD OFF)
target_compile_options(tools PRIVATE -O0)
