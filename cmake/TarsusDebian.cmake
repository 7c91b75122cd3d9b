# `cpack` makes one .deb of all that TarsusInstall installs.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tarsus)
set(CPACK_PACKAGE_DESCRIPTION
  "Compresses, plays and blends skeletal animation; poses and walks legged robots.
This has the program, the C library, and the C++ libraries with their headers.")
set(CPACK_PACKAGE_CONTACT "Tarsus" CACHE STRING "The maintainer that the .deb names")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libexpected-dev, libhwy-dev")
# For a gamepad. It is loaded, not linked, so shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsdl2-2.0-0 (>= 2.24)")
# For linking tarsus::formats and tarsus::pipeline.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libassimp-dev, libdraco-dev, libpugixml-dev, \
libstb-dev, libtinyxml2-dev, liburdfdom-dev")
include(CPack)
