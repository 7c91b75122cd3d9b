tarsus_add_module(config SOURCES toml.cpp USES play legs servo)

# toml++ needs file streams, which WebAssembly's library lacks. There, trees come from JavaScript.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  return()
endif()

# Only the headers of toml++ are used: a distribution's binary throws, and serves no other target.
add_library(tomlplusplus_headers INTERFACE IMPORTED GLOBAL)
_tarsus_borrow_host_headers(tomlplusplus_headers toml++)
target_sources(tarsus_config PRIVATE toml_tree.cpp)
target_link_libraries(tarsus_config PRIVATE tomlplusplus_headers)
if(NOT MSVC)
  set_property(SOURCE toml_tree.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()
