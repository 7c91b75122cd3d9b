tarsus_add_module(legs
  SOURCES
    collision/checker.cpp collision/convex.cpp collision/model.cpp collision/overlap.cpp
    collision/shape.cpp
    model/design.cpp model/links.cpp model/robot.cpp model/skeleton.cpp model/stance.cpp
    model/two_joints.cpp
    pose/explain.cpp pose/hexapod.cpp pose/leg_fit.cpp pose/nearest.cpp pose/settle.cpp
    pose/solver.cpp pose/support.cpp
    retarget/anatomy.cpp retarget/footwork.cpp retarget/hull.cpp retarget/projection.cpp
    retarget/reference.cpp retarget/retarget.cpp retarget/root.cpp retarget/solids.cpp
    retarget/supports.cpp retarget/verify.cpp
    walk/balance.cpp walk/body.cpp walk/feet.cpp walk/gait.cpp walk/move.cpp walk/pace.cpp
    walk/posture.cpp walk/recording.cpp walk/sensors.cpp walk/skid.cpp walk/walker.cpp
  USES ik)
