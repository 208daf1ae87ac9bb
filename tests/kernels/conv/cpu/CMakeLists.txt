gtune_add_test(conv_cpu_test
  SOURCES conv_cpu_test.cpp filter_setting_test.cpp reference_test.cpp
  LIBRARIES gtune_conv_cpu)
