target_sources(tarsus_bake PRIVATE
  bounds.cpp budget.cpp chords.cpp clip_encoder.cpp compress.cpp curve_fit.cpp feedback.cpp
  interpolation_bound.cpp layout.cpp meter.cpp motion.cpp polynomials.cpp rig.cpp rotation_frame.cpp
  round_number.cpp rounding.cpp row_encoder.cpp row_solver.cpp rows.cpp scene_encoder.cpp
  segment_encoder.cpp segmentation.cpp survey.cpp timeline.cpp tracks.cpp write_clip.cpp
  write_mesh.cpp write_rig.cpp)
