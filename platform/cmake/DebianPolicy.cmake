# CPack runs this on the staged files, to add what Debian's policy asks of every package.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
set(manual ${share}/doc/laegis)

# find_package(laegis) needs these, and dpkg-shlibdeps adds the libraries. Any Debian revision of
# this SystemC will do. Its .pc file is no guide to the version: that of 3.0.1 says 3.0.0.
execute_process(COMMAND dpkg-query --show [[--showformat=${source:Upstream-Version}]] libsystemc-dev
  OUTPUT_VARIABLE systemc COMMAND_ERROR_IS_FATAL ANY)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libsystemc-dev (>= ${systemc}), libsystemc-dev (<< ${systemc}.1~), pkgconf | pkg-config")

file(READ ${manual}/NOTICE notice)
file(WRITE ${manual}/copyright "${notice}
On Debian, the licence is in /usr/share/common-licenses/Apache-2.0.
")

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${manual}/changelog "laegis (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * CHANGELOG.md, in this folder, says what each release changed.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")

execute_process(COMMAND gzip --best --no-name ${manual}/changelog ${share}/man/man1/laegis.1
  COMMAND_ERROR_IS_FATAL ANY)
# Whatever the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
