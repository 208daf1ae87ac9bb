add_library(gtune_recorded_launch recorded_launch.cpp)
target_compile_options(gtune_recorded_launch PRIVATE -O2)
target_link_libraries(gtune_recorded_launch PUBLIC gtune_machine_code gtune_records)
set_target_properties(gtune_recorded_launch PROPERTIES POSITION_INDEPENDENT_CODE ON)

# It is loaded into users' programs, so it brings its own C++ library and shows one symbol.
add_library(gtune-record MODULE record_injection.cpp snapshot.cpp)
target_link_libraries(gtune-record PRIVATE gtune_capture gtune_recorded_launch gtune::cuda_headers)
target_link_options(gtune-record PRIVATE -static-libstdc++ -static-libgcc "LINKER:--as-needed,--gc-sections,-z,defs,-z,nodelete"
                                         "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/../injection.map")
set_target_properties(gtune-record PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gtune)
