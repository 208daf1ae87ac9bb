add_library(gtune_counters count_files.cpp counter_plan.cpp counter_reader.cpp pc_sampler.cpp profiler_api.cpp)
target_link_libraries(gtune_counters PUBLIC gtune_capture gtune_machine_code gtune::cuda_headers PRIVATE ${CMAKE_DL_LIBS})

# It is loaded into users' programs, so it brings its own C++ library and shows one symbol.
add_library(gtune-count MODULE count_injection.cpp graph_steps.cpp launch_counter.cpp)
target_link_libraries(gtune-count PRIVATE gtune_counters gtune::cuda_headers)
target_link_options(gtune-count PRIVATE -static-libstdc++ -static-libgcc "LINKER:--gc-sections,-z,defs,-z,nodelete"
                                        "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/../injection.map")
set_target_properties(gtune-count PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gtune)
set_target_properties(gtune_counters PROPERTIES POSITION_INDEPENDENT_CODE ON)
