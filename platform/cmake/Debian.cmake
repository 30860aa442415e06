# One Debian package of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The laegis authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Models a TDX CPU, a PCIe link, a GPU and its HBM, and runs a paging driver on them.
It has the program, the library, and the headers and examples for writing plug-ins.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
# dpkg-shlibdeps adds the libraries to these, which find_package(laegis) needs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsystemc-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make")
include(CPack)
