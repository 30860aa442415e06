include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

set(folder ${WORK}/FetchContent)
make_empty(${folder})

# A repository of the files as they are now, committed or not.
set(repository ${folder}/repository)
foreach(part CMakeLists.txt models firmware platform scenarios)
  file(COPY ${SOURCE}/${part} DESTINATION ${repository} PATTERN build EXCLUDE)
endforeach()
run(${repository} git init --initial-branch=main)
run(${repository} git add .)
run(${repository} git -c user.name=test -c user.email=test@invalid commit --no-gpg-sign -m Copy)

# The platform then starts ccache itself, with the settings that its precompiled headers need.
unset(ENV{CMAKE_CXX_COMPILER_LAUNCHER})
compile_as_consumer(${folder} FetchContent file://${repository}
  ${SOURCE}/scenarios/examples/workload/histogram.cpp)

# With no build type it is not optimised, which is the quickest way to a program.
run(${folder} ${CMAKE_COMMAND} --build build --parallel 2 --target list_workloads)
expect_match("${output}" "\n +histogram ")
expect_main_job(${folder}/build/_deps/laegis-build/laegis)
