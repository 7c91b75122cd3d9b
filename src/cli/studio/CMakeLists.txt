find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

target_sources(tarsus PRIVATE desktop.cpp opened.cpp server.cpp site.cpp studio.cpp)
target_link_libraries(tarsus PRIVATE PkgConfig::httplib)

if(NOT MSVC)
  set_property(SOURCE opened.cpp server.cpp TARGET_DIRECTORY tarsus PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()
