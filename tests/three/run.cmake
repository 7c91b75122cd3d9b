# Runs the node test in SCRIPT, or says why it cannot.
find_program(node NAMES node nodejs)
if(NOT node OR NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/node_modules/three")
  message("Skipped: this needs node, and 'npm ci' in tests/three")
  return()
endif()
execute_process(COMMAND "${node}" "${CMAKE_CURRENT_LIST_DIR}/${SCRIPT}"
  OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
# To CTest the script is one test, which would hide a skipped case.
if(output MATCHES " skipped [1-9]")
  message("Skipped: some cases of ${SCRIPT}")
endif()
