include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

find_program(lintian lintian)
file(GLOB package ${WORK}/debian/laegis_*.deb)
if(NOT lintian OR NOT package)
  skip("this needs lintian, and the Debian package's test")
endif()
run(${WORK} ${lintian} --no-cfg --no-override --fail-on error ${package})
message("${output}")
