function(add_three_test name script)
  add_test(NAME Three.${name}
    COMMAND "${CMAKE_COMMAND}" -DSCRIPT=${script} -P "${CMAKE_CURRENT_SOURCE_DIR}/run.cmake")
  set_tests_properties(Three.${name} PROPERTIES
    ENVIRONMENT
      "TARSUS_PROGRAM=$<TARGET_FILE:tarsus>;TARSUS_SHARED_DIR=${PROJECT_SOURCE_DIR}/../shared"
    LABELS three
    SKIP_REGULAR_EXPRESSION "Skipped: ")
endfunction()

add_three_test(PosesOfTheCorpusAgree corpus.test.js)
add_three_test(VerticesOfTheCorpusAgree vertices.test.js)
add_three_test(AddsBvhPositionsToOffsetsWhereTarsusDoesNot offsets.test.js)
add_three_test(FbxOfTheCorpusAgrees fbx.test.js)
add_three_test(ConvertedFilesAreValidAndMoveTheSame convert.test.js)
add_three_test(GltfKeepsAllThatWasNotToChange rewrite.test.js)
add_three_test(PackedFilesAreValidAndReadBack pack.test.js)
if(TARSUS_WITH_ASSIMP)
  add_three_test(ColladaAgrees collada.test.js)
endif()
