# The build step of gtune_embed_sources.
set(code "#include \"kernels/source_tree.hpp\"\nnamespace gtune {\nconst SourceTree& ${FUNCTION}() {\n")
string(APPEND code "  static const SourceTree tree{{\n")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH name ${ROOT} ${file})
  string(APPEND code "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  }};\n  return tree;\n}\n}\n")
