# What `cmake --install` lays down. Every path in it is relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/laegis)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/laegis)
set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/laegis)

file(RELATIVE_PATH program_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(laegis PROPERTIES EXPORT_NAME program INSTALL_RPATH $ORIGIN/${program_to_library})
set_target_properties(laegis_library PROPERTIES EXPORT_NAME laegis)
set_target_properties(laegis_systemc PROPERTIES EXPORT_NAME systemc)
# For a SystemC outside the system's folders.
set_target_properties(laegis laegis_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS laegis laegis_systemc EXPORT laegis-targets)
install(TARGETS laegis_library EXPORT laegis-targets INCLUDES DESTINATION ${header_folder})
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${header_folder}/${folder})
endforeach()
install(DIRECTORY ${forwarding_headers}/ DESTINATION ${header_folder})

configure_file(${CMAKE_CURRENT_LIST_DIR}/laegis-config.cmake.in package/laegis-config.cmake @ONLY)
# A plug-in may need rebuilding, never editing, so a project may ask for any earlier release.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/laegis-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(EXPORT laegis-targets NAMESPACE laegis:: DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

# The program has its own copy of the TOML files. These are for people to read and start from.
# Those of runs/ lie one folder up, where users' scripts have always found them.
install(DIRECTORY scenarios/runs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/laegis/scenarios)
install(DIRECTORY scenarios DESTINATION ${CMAKE_INSTALL_DATADIR}/laegis
  REGEX "/scenarios/(runs|workloads|replay|examples/[^/]+/build)$" EXCLUDE)
install(DIRECTORY docs DESTINATION ${manual_folder})
install(FILES README.md CONTRIBUTING.md CHANGELOG.md LICENSE NOTICE DESTINATION ${manual_folder})
install(FILES platform/cli/laegis.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
