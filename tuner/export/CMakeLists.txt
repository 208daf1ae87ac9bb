add_library(gtune_export csv.cpp folder.cpp formats.cpp glue.cpp header.cpp packages.cpp perfetto.cpp t4.cpp)
target_link_libraries(gtune_export PUBLIC gtune_sweep)

# What exported folders hold besides their family's own sources. They read files with gtune's readers, so {fmt} goes too.
set(files common/* db/records/*.hpp db/records/workload.cpp kernels/*.?pp kernels/library/* kernels/mex/*
          kernels/*/*setting*.cpp tuner/export/library/* tuner/export/mex/*
          tuner/export/python/*.py tuner/export/python/*.in tuner/export/python/gtune_package/*.py tuner/images/*.?pp)
list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
gtune_embed_sources(gtune_export package_sources ${files})
find_path(GTUNE_FMT_INCLUDE_DIR fmt/format.h REQUIRED)
gtune_embed_sources(gtune_export fmt_sources ${GTUNE_FMT_INCLUDE_DIR}/fmt/*.h ROOT ${GTUNE_FMT_INCLUDE_DIR})
