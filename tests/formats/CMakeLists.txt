tarsus_add_test(formats_test
  SOURCES bvh_rows_test.cpp bvh_test.cpp damage_test.cpp fbx_test.cpp gltf_mesh_test.cpp
    gltf_test.cpp image/image_test.cpp ozz_test.cpp write_test.cpp
  USES formats)

if(TARSUS_WITH_ASSIMP)
  target_sources(formats_test PRIVATE collada_test.cpp)
endif()

# The libraries' own encoders make the input.
if(TARSUS_WITH_DRACO)
  target_sources(formats_test PRIVATE gltf_packed_test.cpp)
  target_link_libraries(formats_test PRIVATE draco::draco headers_meshoptimizer)
endif()
