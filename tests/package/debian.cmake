include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

execute_process(COMMAND dpkg-query --status libsystemc-dev RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
if(NOT status EQUAL 0)
  message("skipped: SystemC does not come from a Debian package here")
  return()
endif()

set(folder ${WORK}/debian)
make_empty(${folder})
run(${folder} ${CPACK} --config ${BINARY}/CPackConfig.cmake)
file(GLOB package ${folder}/laegis_*.deb)

run(${folder} dpkg-deb --field ${package} Depends)
foreach(needed libsystemc-dev pkg-config "libsystemc[^-]" "libcrypto\\+\\+" libfmt libtomlplusplus
               libboost-iostreams libboost-program-options libcsv)
  expect_match(" ${output}" " ${needed}")
endforeach()
expect_no_match("${output}" "catch2|libssl|libboost[a-z-]*-dev")

run(${folder} dpkg-deb --contents ${package})
foreach(path bin/laegis "liblaegis\\.so\\.[0-9]+" cmake/laegis/laegis-config.cmake
             include/laegis/firmware/runtime/workload.h scenarios/presets/isca26.toml
             scenarios/schemes/baseline.toml scenarios/studies/isca26.toml
             examples/workload/histogram.cpp docs/guide/extending.md LICENSE NOTICE)
  expect_match("${output}" " root/root [^\n]* \\./usr/([^ \n]*/)?${path}\n")
endforeach()
expect_no_match("${output}" "/(build|tests|local)/|calibrate|gsp\\.h")

run(${folder} dpkg-deb --extract ${package} root)
run(${folder} root/usr/bin/laegis list schemes)
expect_match("${output}" "laegis-ifn")
