tarsus_add_module(scene
  SOURCES
    check_mesh.cpp evaluate.cpp frames.cpp geometry.cpp hierarchy.cpp marks.cpp positions.cpp
    scene.cpp source_mesh.cpp validate.cpp
  USES anim)
