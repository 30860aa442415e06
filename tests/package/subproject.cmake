include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

set(folder ${WORK}/${ROUTE})
make_empty(${folder})

set(from ${SOURCE})
if(ROUTE STREQUAL "FetchContent")
  # A repository of the files as they are now, committed or not.
  set(repository ${folder}/repository)
  foreach(part CMakeLists.txt models firmware platform scenarios tests)
    file(COPY ${SOURCE}/${part} DESTINATION ${repository} PATTERN build EXCLUDE)
  endforeach()
  run(${repository} git init --initial-branch=main)
  run(${repository} git add .)
  run(${repository} git -c user.name=test -c user.email=test@invalid commit --no-gpg-sign -m Copy)
  set(from file://${repository})
endif()

compile_as_consumer(${folder} ${ROUTE} ${from} ${SOURCE}/scenarios/examples/workload/histogram.cpp)

run(${folder} ${CMAKE_COMMAND} --install build --prefix ${folder}/installed)
if(EXISTS ${folder}/installed)
  message(SEND_ERROR "The parent's install step has taken on the platform's files")
endif()
