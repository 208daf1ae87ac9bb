find_package(rapidcheck REQUIRED)

gtune_add_test(analysis_test
  SOURCES split_test.cpp split_property_test.cpp
  LIBRARIES gtune_analysis rapidcheck)
