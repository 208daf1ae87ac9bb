gtune_add_test(tuner_tests
  SOURCES choice_test.cpp cluster_test.cpp comparisons_test.cpp coverage_test.cpp metering_test.cpp reuse_test.cpp fake_devices.cpp
          shared_memory_test.cpp size_rule_test.cpp summary_test.cpp)
