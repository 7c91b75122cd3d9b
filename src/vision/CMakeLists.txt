tarsus_add_module(vision
  SOURCES
    cone.cpp fit.cpp frame.cpp identity.cpp kernels.cpp look_alikes.cpp planar_pose.cpp plane.cpp
    survey.cpp track.cpp tracker.cpp view.cpp
    find/features.cpp find/finder.cpp find/index.cpp
    follow/aligner.cpp follow/patch.cpp
    learn/picture.cpp learn/saved.cpp learn/texture.cpp learn/views.cpp
  USES core
  LIBRARIES tarsus_highway tarsus_xxhash)

# As in anim: vectors of four lanes or eight, and EMU128 as the fallback. That has SSE4's width, so
# the sanitizers, which are slow to compile each target, do without SSE4.
set(unused "(HWY_AVX2-1)|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
target_compile_definitions(tarsus_vision PRIVATE HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=(${unused}$<$<CONFIG:Debug>:|HWY_SSE4>)")
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The npm package is built for size, but these hold the loops over pixels, patches and features.
if(TARSUS_BUILD_WEB AND CMAKE_CROSSCOMPILING)
  set_source_files_properties(
    fit.cpp frame.cpp kernels.cpp plane.cpp view.cpp find/features.cpp find/finder.cpp find/index.cpp
    follow/aligner.cpp follow/patch.cpp
    PROPERTIES COMPILE_OPTIONS -O2)
endif()
