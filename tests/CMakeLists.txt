find_package(GTest REQUIRED)
include(GoogleTest)

# gtune_add_test(NAME SOURCES file... LIBRARIES target... [LABEL label])
function(gtune_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LABEL "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(NOT arg_LABEL)
    set(arg_LABEL host)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600)
endfunction()

add_subdirectory(db)
add_subdirectory(kernels)
add_subdirectory(profiler)
add_subdirectory(tuner)
