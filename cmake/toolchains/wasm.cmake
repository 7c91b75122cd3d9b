# WebAssembly with 128-bit vectors, on WASI. Tests run in node.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
set(CMAKE_EXECUTABLE_SUFFIX_CXX .wasm)

set(CMAKE_CXX_FLAGS_INIT "-msimd128 -fno-exceptions")
# The default stack is 64 KiB and overflows into data. Placed first, it traps instead.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-z,stack-size=1048576 -Wl,--stack-first")

# Node crashes if it collects garbage inside a fast call to WASI (nodejs/node#46777).
set(CMAKE_CROSSCOMPILING_EMULATOR
  node --no-warnings --no-turbo-fast-api-calls "${CMAKE_CURRENT_LIST_DIR}/run-wasi.mjs")
