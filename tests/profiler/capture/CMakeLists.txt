# Fakes of the NVIDIA libraries. The test links them, so that it can set up what gtune then loads by name.
add_library(fake_cupti SHARED fake_cupti.cpp)
target_link_libraries(fake_cupti PUBLIC gtune::cuda_headers)
add_library(fake_nvml SHARED fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)

gtune_add_test(capture_tests
  SOURCES clocks_test.cpp counter_plan_test.cpp counter_rights_test.cpp decode_test.cpp spool_test.cpp symbols_test.cpp
          timeline_test.cpp tracer_test.cpp
  LIBRARIES gtune_capture gtune_counters gtune_spool fake_cupti fake_nvml ${CMAKE_DL_LIBS}
  DEFINITIONS FAKE_CUPTI_PATH="$<TARGET_FILE:fake_cupti>")
set_source_files_properties(symbols_test.cpp PROPERTIES COMPILE_OPTIONS -g)
