include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(consumer_project ${CMAKE_CURRENT_LIST_DIR}/consumer/CMakeLists.txt)
foreach(setting CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS CXXFLAGS)
  unset(ENV{${setting}})
endforeach()

# Configures consumer/ in `folder`, and compiles `plugin` alone: the library takes minutes.
# The headers that it read are then listed in build/headers.d.
function(compile_as_consumer folder route from plugin)
  file(COPY ${consumer_project} DESTINATION ${folder})
  run(${folder} ${configure} -DROUTE=${route} -DFROM=${from} -DPLUGIN=${plugin}
    -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON -DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON)

  file(READ ${folder}/build/compile_commands.json commands)
  string(JSON count LENGTH "${commands}")
  expect_match(${count} "^1$")
  string(JSON command GET "${commands}" 0 command)
  foreach(flag "-std=gnu\\+\\+20" -ffp-contract=off -DSC_CPLUSPLUS= -DSC_INCLUDE_DYNAMIC_PROCESSES)
    expect_match("${command}" " ${flag}")
  endforeach()
  expect_no_match("${command}" " -W[a-z]+")

  separate_arguments(command UNIX_COMMAND "${command}")
  run(${folder}/build ${CCACHE} ${command} -MD -MF headers.d)
endfunction()
