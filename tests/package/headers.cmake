include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

set(folder ${WORK}/headers)
make_empty(${folder})

file(GLOB_RECURSE installed RELATIVE ${prefix}/include/laegis ${prefix}/include/*)
list(TRANSFORM installed REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
file(WRITE ${folder}/everything.cpp ${includes})
compile_as_consumer(${folder} find_package "" everything.cpp)

file(READ ${folder}/build/headers.d read)
expect_match("${read}" "/systemc")
if(read MATCHES "/include/(boost/|fmt/|nlohmann/|toml|crypto|csv\\.h)[^ ]*")
  message(SEND_ERROR "An installed header needs ${CMAKE_MATCH_0}")
endif()

file(GLOB_RECURSE ours RELATIVE ${SOURCE} ${SOURCE}/models/*.h ${SOURCE}/firmware/*.h)
foreach(header IN LISTS ours)
  file(STRINGS ${SOURCE}/${header} seams REGEX "const Seam<")
  if(seams AND NOT header IN_LIST installed)
    message(SEND_ERROR "${header} has a seam, but is not in platform/cmake/PublicHeaders.cmake")
  endif()
endforeach()
