include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(folder ${WORK}/examples/${EXAMPLE})
if(EXISTS ${folder}/build/${EXAMPLE})
  run(${folder} ${folder}/build/${EXAMPLE})
  return()
endif()

run(${folder} ${laegis} run example.toml --json result.json)
file(READ ${folder}/result.json result)
expect_match("${result}" "\"verified\": true")
expect_match("${result}" "/build/lib${EXAMPLE}\\.so\"")

run(${folder} ${laegis} conform example.toml)

if(EXISTS ${folder}/flip.toml)
  run(${folder} ${laegis} run flip.toml)
endif()

if(EXISTS ${folder}/study.toml)
  file(REMOVE_RECURSE ${folder}/study)
  run(${folder} ${laegis} sweep study.toml --out study)
  file(READ ${folder}/study/results.csv table)
  expect_match("${table}" ",ok,")
endif()
