gtune_add_test(capture_tests SOURCES counting_test.cpp LIBRARIES gtune_profile)

add_executable(counted_program counted_program.cpp)
target_link_libraries(counted_program PRIVATE gtune::cudart)
gtune_add_test(gpu_tests SOURCES counting_on_gpu_test.cpp LIBRARIES gtune_counters gtune_profile gtune::cudart
                         RUNS counted_program LABEL gpu)
