find_package(Qt6 REQUIRED COMPONENTS Test Widgets)

add_library(gtune_emulated_results emulated.cpp)
target_link_libraries(gtune_emulated_results PUBLIC gtune_db)

gtune_add_test(view_models_test SOURCES pages_test.cpp results_test.cpp timeline_test.cpp
                                LIBRARIES gtune_view_models gtune_emulated_results)

gtune_add_test(window_test SOURCES window_test.cpp LIBRARIES gtune_view gtune_emulated_results Qt6::Test)
add_dependencies(window_test gtune)

gtune_add_test(view_command_test SOURCES commands_test.cpp LIBRARIES gtune_view_models gtune_emulated_results gtune_test_user)
add_dependencies(view_command_test gtune-view)

add_executable(viewer_benchmark ../benchmarks/viewer_benchmark.cpp)
find_package(benchmark REQUIRED)
target_link_libraries(viewer_benchmark PRIVATE gtune_view gtune_emulated_results benchmark::benchmark Qt6::Test)
add_dependencies(viewer_benchmark gtune-view)
