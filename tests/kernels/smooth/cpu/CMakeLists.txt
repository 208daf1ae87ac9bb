gtune_add_test(smooth_cpu_test
  SOURCES half_test.cpp reference_test.cpp smooth_cpu_test.cpp
  LIBRARIES gtune_smooth_cpu)
