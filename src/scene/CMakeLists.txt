tarsus_add_module(scene
  SOURCES
    axes.cpp curves.cpp decompress.cpp evaluate.cpp frames.cpp geometry.cpp hierarchy.cpp marks.cpp
    positions.cpp scene.cpp source_mesh.cpp up_axis.cpp validate.cpp
  USES anim)
