gtune_add_test(counting_test SOURCES counting_test.cpp LIBRARIES gtune_profile gtune_counters)

add_executable(counted_program counted_program.cpp)
target_link_libraries(counted_program PRIVATE gtune::cudart)
# To run on another machine, copy it with counted_program and libgtune-count.so.
gtune_add_test(counting_on_gpu_test SOURCES counting_on_gpu_test.cpp
                                     LIBRARIES gtune_profile gtune_counters gtune::cudart LABEL gpu)
add_dependencies(counting_on_gpu_test counted_program)
