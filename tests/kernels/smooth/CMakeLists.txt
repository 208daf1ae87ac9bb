add_subdirectory(cpu)

gtune_add_test(smooth_kernels_test
  SOURCES cases.cpp kernels_test.cpp
  LIBRARIES gtune_harness gtune_smooth)
