tarsus_add_module(anim
  SOURCES
    archive/archive.cpp archive/container.cpp archive/read_clip.cpp archive/read_rig.cpp
    archive/read_marks.cpp
    clip.cpp frame.cpp joint_mask.cpp kernels.cpp pose.cpp simd.cpp skeleton.cpp skin.cpp
    attachment.cpp joint_weights.cpp mesh.cpp mirror.cpp model_space.cpp partners.cpp skinning.cpp
    archive/read_mesh.cpp track.cpp
  USES core
  LIBRARIES tarsus_highway tarsus_xxhash)

# The kernels need vectors of four lanes or eight. Wider ones would go unused, and the fallback must
# be EMU128, which Highway avoids on GCC 12 for a fault in an operation that Tarsus does not use.
# The sanitizers are slow to compile each target, so they get one of each width.
set(unused "(HWY_AVX2-1)|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
target_compile_definitions(tarsus_anim PRIVATE HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=(${unused}$<$<CONFIG:Debug>:|HWY_SSE4|HWY_SSSE3>)")
