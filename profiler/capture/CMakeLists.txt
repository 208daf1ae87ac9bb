add_library(gtune_capture
  activity_session.cpp
  buffer_pool.cpp
  clocks.cpp
  counter_rights.cpp
  cupti_client.cpp
  cupti_library.cpp
  decode.cpp
  timeline.cpp
  tracer.cpp)
set_target_properties(gtune_capture PROPERTIES POSITION_INDEPENDENT_CODE ON)
# CUPTI and NVML are loaded at run time, so only CUPTI's headers are needed here.
target_link_libraries(gtune_capture PRIVATE gtune::cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(cupti_library.cpp PROPERTIES
  COMPILE_DEFINITIONS GTUNE_CUPTI_LIBRARY_DIR="${GTUNE_CUPTI_LIBRARY_DIR}")

add_subdirectory(counters)
