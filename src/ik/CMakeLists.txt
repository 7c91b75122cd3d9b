tarsus_add_module(ik
  SOURCES
    body/quadratic_program.cpp body/whole_body.cpp
    chain/chain.cpp chain/descent.cpp chain/three_hinges.cpp
    pose/aim.cpp pose/joint_frames.cpp pose/reach.cpp pose/two_bone.cpp
  USES anim)
