# A library for each format, so that a product builds only those that it lists.

if(TARSUS_BUILD_TOOLS OR TARSUS_ROBOT_PROGRAM OR TARSUS_BUILD_WEB)
  tarsus_header_library(fast_float fast_float)
endif()

if(TARSUS_BUILD_TOOLS OR TARSUS_ROBOT_PROGRAM)
  tarsus_add_module(robot_formats
    SOURCES
      robot_scene.cpp csv/angles.cpp csv/cells.cpp
      simulators/solids.cpp simulators/write_mjcf.cpp simulators/write_urdf.cpp
      trainers/motion.cpp trainers/npz.cpp
    USES legs scene text)
  if(TARSUS_WITH_URDF)
    target_sources(tarsus_robot_formats PRIVATE
      mjcf/document.cpp mjcf/geoms.cpp mjcf/read.cpp
      urdf/document.cpp urdf/facing.cpp urdf/feet.cpp urdf/meshes.cpp urdf/mistakes.cpp
      urdf/model.cpp urdf/read.cpp urdf/soles.cpp urdf/xacro.cpp urdf/xml.cpp)
    target_link_libraries(tarsus_robot_formats PRIVATE
      console_bridge::console_bridge tinyxml2::tinyxml2 urdfdom::urdfdom_model)
    # urdfdom throws, in its headers too.
    tarsus_allow_exceptions(urdf/model.cpp)
    if(NOT TARSUS_WITH_ASSIMP)
      target_sources(tarsus_robot_formats PRIVATE urdf/mesh_vertices_absent.cpp)
    endif()
  else()
    target_sources(tarsus_robot_formats PRIVATE urdf/absent.cpp)
  endif()
endif()

if(NOT TARSUS_BUILD_TOOLS AND NOT TARSUS_BUILD_WEB)
  return()
endif()

tarsus_add_module(bvh_format
  SOURCES
    bvh/angles.cpp bvh/even_frames.cpp bvh/hierarchy.cpp bvh/keys.cpp bvh/motion.cpp bvh/numbers.cpp
    bvh/read.cpp bvh/rigid_pose.cpp bvh/scanner.cpp bvh/size.cpp bvh/write.cpp
  USES scene text
  LIBRARIES headers_fast_float)

include(TarsusMeshopt)
tarsus_add_module(gltf_format
  SOURCES
    base64.cpp linked_file.cpp packing.cpp textures.cpp
    gltf/accessor.cpp gltf/appearance.cpp gltf/clips.cpp gltf/document.cpp gltf/glb.cpp
    gltf/meshopt.cpp gltf/meshoptimizer.cpp gltf/model.cpp gltf/motion.cpp gltf/primitive.cpp
    gltf/read.cpp gltf/rig.cpp gltf/schema.cpp gltf/sizes.cpp gltf/vrm.cpp
    gltf/pack/columns.cpp gltf/pack/compressed_size.cpp gltf/pack/measure.cpp gltf/pack/meshes.cpp
    gltf/pack/pack.cpp gltf/pack/quantize.cpp gltf/pack/sensitivity.cpp gltf/pack/streams.cpp
    gltf/write/animations.cpp gltf/write/buffer.cpp gltf/write/compact.cpp gltf/write/interleave.cpp
    gltf/write/materials.cpp gltf/write/nodes.cpp gltf/write/primitives.cpp gltf/write/reorient.cpp
    gltf/write/rewrite.cpp gltf/write/skins.cpp gltf/write/unit_keys.cpp gltf/write/write.cpp
  USES scene json
  LIBRARIES headers_meshoptimizer)
set_source_files_properties(gltf/meshoptimizer.cpp PROPERTIES
  COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/w,-w> SKIP_UNITY_BUILD_INCLUSION ON)

if(TARSUS_WITH_DRACO)
  target_sources(tarsus_gltf_format PRIVATE gltf/draco.cpp)
  target_link_libraries(tarsus_gltf_format PRIVATE draco::draco)
else()
  target_sources(tarsus_gltf_format PRIVATE gltf/draco_absent.cpp)
endif()

include(TarsusUfbx)
tarsus_add_module(fbx_format
  SOURCES
    dcc/detect.cpp dcc/find_textures.cpp dcc/follow.cpp dcc/knots.cpp dcc/materials.cpp dcc/tree.cpp
    fbx/inheritance.cpp fbx/meshes.cpp fbx/read.cpp fbx/takes.cpp
  USES gltf_format
  LIBRARIES headers_ufbx)
if(NOT ufbx_LIBRARY)
  target_sources(tarsus_fbx_format PRIVATE fbx/ufbx.cpp)
  set_source_files_properties(fbx/ufbx.cpp PROPERTIES
    COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/w,-w> SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(NOT TARSUS_BUILD_TOOLS)
  return()
endif()

target_sources(tarsus_gltf_format PRIVATE isolated.cpp)
tarsus_allow_exceptions(isolated.cpp)

tarsus_add_module(ozz_format
  SOURCES ozz/animation.cpp ozz/archive.cpp ozz/read.cpp ozz/skeleton.cpp USES scene)

tarsus_header_library(stb stb_image.h stb_image_write.h)
tarsus_add_module(image_format
  SOURCES image/exif.cpp image/image.cpp image/video.cpp USES core LIBRARIES headers_stb)
# Debian ships stb compiled. Elsewhere it is only headers, and each file compiles its own copy, which
# cannot clash with a game's.
if(headers_stb_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
  find_library(stb_LIBRARY stb)
endif()
if(stb_LIBRARY)
  target_link_libraries(headers_stb INTERFACE "${stb_LIBRARY}")
else()
  set_source_files_properties(image/image.cpp transcode.cpp PROPERTIES
    COMPILE_DEFINITIONS
      "STB_IMAGE_STATIC;STB_IMAGE_IMPLEMENTATION;STB_IMAGE_WRITE_STATIC;STB_IMAGE_WRITE_IMPLEMENTATION"
    COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/w,-w> SKIP_UNITY_BUILD_INCLUSION ON)
endif()
# Textures are often TGA or BMP, which glTF forbids.
target_sources(tarsus_gltf_format PRIVATE transcode.cpp)
target_compile_definitions(tarsus_gltf_format PRIVATE TARSUS_TRANSCODES_TEXTURES)
target_link_libraries(tarsus_gltf_format PRIVATE tarsus::image_format headers_stb)

if(TARSUS_WITH_ASSIMP)
  target_sources(tarsus_fbx_format PRIVATE
    collada/clips.cpp collada/meshes.cpp collada/prepare.cpp collada/read.cpp collada/transforms.cpp)
  target_link_libraries(tarsus_fbx_format PRIVATE assimp::assimp pugixml::pugixml headers_fast_float)
  if(TARSUS_WITH_URDF)
    target_sources(tarsus_robot_formats PRIVATE urdf/mesh_vertices.cpp)
    target_link_libraries(tarsus_robot_formats PRIVATE tarsus::gltf_format assimp::assimp)
  endif()
else()
  target_sources(tarsus_fbx_format PRIVATE collada/absent.cpp)
endif()

tarsus_add_group(formats bvh_format fbx_format gltf_format image_format ozz_format robot_formats)
