target_sources(tarsus_bake PRIVATE
  bounds.cpp clip_encoder.cpp compress.cpp cubic.cpp curve_fit.cpp feedback.cpp layout.cpp meter.cpp
  motion.cpp rig.cpp rotation_frame.cpp
  round_number.cpp scene_encoder.cpp row_solver.cpp rows.cpp segment_encoder.cpp
  segmentation.cpp strictness.cpp survey.cpp timeline.cpp tracks.cpp window_encoder.cpp write_clip.cpp
  write_mesh.cpp write_rig.cpp)
