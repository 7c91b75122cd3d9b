tarsus_add_module(bake
  SOURCES
    bind.cpp evaluate.cpp frames.cpp lead_in.cpp marks.cpp names.cpp pairing.cpp positions.cpp
    reparent.cpp scene.cpp validate.cpp
    additive.cpp arrays.cpp check_mesh.cpp move_mesh.cpp source_mesh.cpp
  USES anim ik)
