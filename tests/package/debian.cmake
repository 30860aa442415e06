include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(folder ${WORK}/debian)
make_empty(${folder})

execute_process(COMMAND dpkg-query --status libsystemc-dev RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
run(${folder} ldd ${LIBRARY})
string(REGEX REPLACE "=> (/usr)?/lib/" "" other_libraries "${output}")
if(NOT status EQUAL 0 OR other_libraries MATCHES "=> /")
  skip("not all of this build's libraries come from Debian's packages")
endif()

run(${folder} ${CPACK} --config ${BINARY}/CPackConfig.cmake)
file(GLOB package ${folder}/laegis_*.deb)

run(${folder} dpkg-deb --field ${package} Depends)
foreach(needed libsystemc-dev "libcrypto\\+\\+" libfmt libtomlplusplus libboost-iostreams
               libboost-program-options libcsv libzstd)
  expect_match(" ${output}" " ${needed}[^ ,]* \\(>= ")
endforeach()
expect_match("${output}" "libsystemc-dev \\(<< ")
expect_match("${output}" " pkg-config")
expect_no_match("${output}" "catch2|libssl|libboost[a-z-]*-dev")
string(STRIP "${output}" dependencies)
run(${folder} dpkg-checkbuilddeps -I -d "${dependencies}" /dev/null) # this machine meets them

run(${folder} dpkg-deb --contents ${package})
foreach(path bin/laegis "liblaegis\\.so\\.[0-9]+" cmake/laegis/laegis-config.cmake
             include/laegis/firmware/runtime/workload.h scenarios/presets/isca26.toml
             scenarios/schemes/baseline.toml scenarios/studies/isca26.toml
             examples/workload/histogram.cpp docs/guide/extending.md LICENSE NOTICE
             README.md CONTRIBUTING.md CHANGELOG.md
             doc/laegis/copyright doc/laegis/changelog.gz man/man1/laegis.1.gz)
  expect_match("${output}" " root/root [^\n]* \\./usr/([^ \n]*/)?${path}\n")
endforeach()
expect_no_match("${output}" "/(build|tests|local)/|calibrate|gsp\\.h")

run(${folder} dpkg-deb --extract ${package} root)
expect_main_job(${folder}/root/usr/bin/laegis)
