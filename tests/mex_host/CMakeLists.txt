add_library(mex_host OBJECT host.cpp)
target_link_options(mex_host INTERFACE -rdynamic)

gtune_add_test(gateways_test SOURCES gateways_test.cpp LIBRARIES gtune_built_in gtune_sweep mex_host gtune::cudart LABEL gpu)

# Users compile these. Here they meet the project's warnings and clang-tidy.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/mex/*.cpp)
add_library(gateways OBJECT ${sources} gateway_header.cpp)
target_include_directories(gateways PRIVATE .)
set_target_properties(gateways PROPERTIES UNITY_BUILD OFF)
