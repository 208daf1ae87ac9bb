add_library(gtune_capture
  clocks.cpp
  counter_rights.cpp
  cupti_client.cpp
  cupti_library.cpp
  decode.cpp
  skew.cpp
  timeline.cpp
  tracer.cpp)
set_target_properties(gtune_capture PROPERTIES POSITION_INDEPENDENT_CODE ON)
# The injected libraries must link only the objects that they use.
set_source_files_properties(counter_rights.cpp cupti_client.cpp cupti_library.cpp decode.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# CUPTI and NVML are loaded at run time, so only CUPTI's headers are needed here.
target_link_libraries(gtune_capture PRIVATE gtune::cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(cupti_library.cpp PROPERTIES
  COMPILE_DEFINITIONS GTUNE_CUPTI_LIBRARY_DIR="${GTUNE_CUPTI_LIBRARY_DIR}")

add_subdirectory(code)
add_subdirectory(counters)
add_subdirectory(launches)
add_subdirectory(survey)

# The injected library writes spool files. Only their reader needs libdw.
add_library(gtune_spool_files spool/spool.cpp)
target_include_directories(gtune_spool_files PRIVATE ${xxhash_INCLUDE_DIRS})
target_link_libraries(gtune_spool_files PRIVATE gtune_records)
set_target_properties(gtune_spool_files PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(gtune_spool spool/sites.cpp spool/spool_reader.cpp spool/symbols.cpp)
target_link_libraries(gtune_spool PUBLIC gtune_spool_files PRIVATE gtune_capture gtune_common gtune_records gtune_annotated_cubin PkgConfig::libdw)
set_source_files_properties(skew.cpp spool/spool_reader.cpp PROPERTIES COMPILE_OPTIONS -O2)

# It is loaded into programs with any C++ library, so it exports two symbols and needs only the C library.
add_library(gtune-inject MODULE inject/api_calls.cpp inject/call_arguments.cpp inject/call_stacks.cpp inject/driver.cpp
                                inject/journal.cpp inject/launched_kernels.cpp inject/nvtx.cpp inject/python_frames.cpp
                                inject/python_sites.cpp inject/recorder.cpp inject/round_trip_checks.cpp
                                inject/upload_checks.cpp)
target_include_directories(gtune-inject PRIVATE ${xxhash_INCLUDE_DIRS})
target_compile_options(gtune-inject PRIVATE -O2 -fno-semantic-interposition)
target_link_libraries(gtune-inject PRIVATE gtune_capture gtune_machine_code gtune_symbol_names gtune_spool_files gtune::cuda_headers)
target_link_options(gtune-inject PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map,--as-needed,--gc-sections,-z,defs,-z,nodelete,-z,now")
set_target_properties(gtune-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gtune)
