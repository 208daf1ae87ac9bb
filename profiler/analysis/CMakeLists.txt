add_library(gtune_analysis
  call/call_findings.cpp
  call/causes.cpp
  call/host_rules.cpp
  call/ledger.cpp
  call/linked_trace.cpp
  call/transfer_rules.cpp
  call/whereabouts.cpp
  floor.cpp
  program/phases.cpp
  program/program_findings.cpp
  program/totals.cpp
  split.cpp)
target_link_libraries(gtune_analysis PUBLIC gtune_records PRIVATE fmt::fmt)
