tarsus_add_module(play
  SOURCES
    body_clip.cpp character.cpp clip_range.cpp crowd.cpp explanation.cpp in_place.cpp playback.cpp
    script.cpp

    graph/build.cpp graph/build_machine.cpp graph/condition.cpp graph/dead_ends.cpp graph/evaluate.cpp
    graph/graph.cpp graph/machine.cpp graph/root_warp.cpp graph/saved_state.cpp graph/slots.cpp
    graph/update.cpp graph/windows.cpp

    graph/blend_space.cpp graph/build_node.cpp graph/clock.cpp graph/contacts.cpp
    graph/facing.cpp graph/fill_gaps.cpp graph/footfalls.cpp graph/forecast.cpp graph/node.cpp
    graph/pace.cpp graph/seam.cpp graph/weight_smoothing.cpp
    foot_ik/find_legs.cpp foot_ik/foot_lock.cpp foot_ik/leg.cpp foot_ik/pelvis.cpp
    foot_ik/plant.cpp foot_ik/terrain.cpp

    matching/build_matching.cpp matching/feature_index.cpp matching/features.cpp
    matching/fit_take.cpp matching/matcher.cpp matching/oddness.cpp matching/query.cpp
    matching/report.cpp matching/search.cpp matching/wanted_path.cpp

    stages/feet.cpp stages/hands.cpp stages/inertialization.cpp stages/look.cpp stages/root.cpp
    stages/run.cpp stages/stages.cpp

    springs/constrain.cpp springs/create.cpp springs/options.cpp springs/step.cpp springs/update.cpp
  USES anim ik
  LIBRARIES tarsus_highway)

# The spring bones' kernel has four lanes, and EMU128 as its fallback, as in anim.
set(unused "(HWY_SSE4-1)|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
set_source_files_properties(springs/step.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "HWY_BROKEN_EMU128=0;HWY_DISABLED_TARGETS=(${unused})")
# The search's blocks have sixteen lanes of 16 bits.
set_source_files_properties(matching/search.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "HWY_BROKEN_EMU128=0;HWY_DISABLED_TARGETS=((HWY_AVX2-1)|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# The npm package is built for size, but these run for each joint, or each of a crowd, in every frame.
if(TARSUS_BUILD_WEB AND CMAKE_CROSSCOMPILING)
  set_source_files_properties(
    body_clip.cpp clip_range.cpp crowd.cpp graph/blend_space.cpp graph/clock.cpp graph/evaluate.cpp
    graph/node.cpp graph/pace.cpp graph/update.cpp matching/search.cpp stages/root.cpp stages/run.cpp
    springs/constrain.cpp springs/step.cpp springs/update.cpp
    PROPERTIES COMPILE_OPTIONS -O2)
endif()
