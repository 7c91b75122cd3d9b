# Only the headers of toml++ are used: a distribution's binary throws, and serves no other target.
tarsus_header_library(rapidjson rapidjson)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  tarsus_add_module(text SOURCES decode.cpp toml_absent.cpp USES fields LIBRARIES headers_rapidjson)
else()
  tarsus_header_library(toml toml++)
  tarsus_add_module(text
    SOURCES decode.cpp toml.cpp USES fields LIBRARIES headers_rapidjson headers_toml)
  tarsus_optimise_lightly(toml.cpp)
endif()

# A game that only reads graphs does without nlohmann-json.
if(TARSUS_BUILD_TOOLS OR TARSUS_ROBOT_PROGRAM OR TARSUS_BUILD_WEB
    OR (TARSUS_BUILD_TESTS AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32))
  tarsus_header_library(nlohmann nlohmann)
  tarsus_add_module(json SOURCES json.cpp USES text LIBRARIES headers_nlohmann)
endif()
