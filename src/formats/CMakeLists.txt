find_package(FastFloat CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(TinyGLTF CONFIG REQUIRED)

tarsus_add_module(formats
  SOURCES
    base64.cpp linked_file.cpp pictures.cpp
    bvh/hierarchy.cpp bvh/keys.cpp bvh/motion.cpp bvh/numbers.cpp bvh/read.cpp bvh/scanner.cpp
    bvh/size.cpp bvh/angles.cpp bvh/even_frames.cpp bvh/rigid_pose.cpp bvh/write.cpp
    gltf/accessor.cpp gltf/clips.cpp gltf/document.cpp gltf/glb.cpp gltf/read.cpp gltf/rig.cpp
    gltf/meshes.cpp gltf/primitive.cpp gltf/screen.cpp gltf/skins.cpp
    gltf/appearance.cpp gltf/read_sidelines.cpp gltf/sizes.cpp
    gltf/write/animations.cpp gltf/write/buffer.cpp gltf/write/json_text.cpp gltf/write/unit_keys.cpp
    gltf/write/materials.cpp gltf/write/nodes.cpp gltf/write/primitives.cpp gltf/write/skins.cpp
    gltf/write/write.cpp
  USES bake legs
  LIBRARIES FastFloat::fast_float nlohmann_json::nlohmann_json TinyGLTF::TinyGLTF)

if(TARSUS_WITH_MESHOPT)
  find_package(meshoptimizer CONFIG REQUIRED)
  target_sources(tarsus_formats PRIVATE gltf/meshopt.cpp)
  target_link_libraries(tarsus_formats PRIVATE meshoptimizer::meshoptimizer)
else()
  target_sources(tarsus_formats PRIVATE gltf/meshopt_absent.cpp)
endif()

if(TARSUS_WITH_DRACO)
  find_package(draco CONFIG REQUIRED)
  target_sources(tarsus_formats PRIVATE gltf/draco.cpp)
  target_link_libraries(tarsus_formats PRIVATE draco::draco)
else()
  target_sources(tarsus_formats PRIVATE gltf/draco_absent.cpp)
endif()

if(TARSUS_WITH_DRACO OR TARSUS_WITH_ASSIMP)
  target_sources(tarsus_formats PRIVATE isolated.cpp)
  set_source_files_properties(isolated.cpp PROPERTIES
    COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/EHsc,-fexceptions> SKIP_UNITY_BUILD_INCLUSION ON)
endif()
