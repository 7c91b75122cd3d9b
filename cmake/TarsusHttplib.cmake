# Makes headers_httplib. Debian splits cpp-httplib into a header and a library that only pkg-config
# knows, so its header alone is of no use, as in a cross build.
add_library(headers_httplib INTERFACE IMPORTED GLOBAL)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(httplib CONFIG QUIET)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND AND NOT TARGET httplib::httplib)
    pkg_check_modules(httplib QUIET IMPORTED_TARGET GLOBAL cpp-httplib>=0.11)
  endif()
endif()

if(TARGET httplib::httplib)
  target_link_libraries(headers_httplib INTERFACE httplib::httplib)
elseif(TARGET PkgConfig::httplib)
  target_link_libraries(headers_httplib INTERFACE PkgConfig::httplib)
else()
  tarsus_fetch(httplib httplib_folder)
  target_include_directories(headers_httplib INTERFACE "${httplib_folder}")
  target_link_libraries(headers_httplib INTERFACE $<$<PLATFORM_ID:Windows>:ws2_32>)
endif()
