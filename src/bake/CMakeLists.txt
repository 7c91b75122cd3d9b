tarsus_add_module(bake
  SOURCES
    additive.cpp arrays.cpp decompress.cpp fit.cpp
    bind/bind.cpp bind/mesh_fit.cpp bind/pairing.cpp
    compress/budget.cpp compress/chords.cpp compress/clip_encoder.cpp compress/compress.cpp
    compress/curve_fit.cpp compress/feedback.cpp compress/interpolation_bound.cpp
    compress/layout.cpp compress/motion.cpp compress/rig.cpp compress/rotation_frame.cpp
    compress/rounding.cpp compress/row_encoder.cpp compress/row_solver.cpp compress/rows.cpp
    compress/segment_encoder.cpp compress/segmentation.cpp compress/timeline.cpp
    compress/verifier.cpp compress/write_clip.cpp compress/write_rig.cpp
    edit/cut.cpp edit/edit.cpp edit/mirror.cpp edit/travel.cpp
    locomotion/airborne.cpp locomotion/contacts.cpp locomotion/feet.cpp
    locomotion/implied_velocity.cpp locomotion/junctions.cpp locomotion/locomotion.cpp
    locomotion/root_path.cpp locomotion/stance.cpp
    performance/biped.cpp performance/floor_drift.cpp
    performance/performance.cpp performance/quadruped.cpp
    retarget/arms.cpp retarget/body.cpp retarget/by_name.cpp retarget/by_shape.cpp
    retarget/clean_up.cpp retarget/controls.cpp retarget/fingers.cpp retarget/flesh.cpp
    retarget/foot_lock.cpp retarget/footskate.cpp retarget/four_legs.cpp retarget/hands_on_floor.cpp
    retarget/joint_names.cpp
    retarget/limb_frames.cpp retarget/own_skeleton.cpp retarget/paws.cpp
    retarget/pose_transfer.cpp retarget/posture.cpp
    retarget/retarget.cpp retarget/roles.cpp retarget/sole.cpp retarget/tracks.cpp
  USES scene ik)
