tarsus_add_module(anim
  SOURCES
    bind_pose.cpp clip.cpp fit_mirror.cpp symmetric_pose.cpp frame.cpp kernels.cpp mesh.cpp mirror.cpp model_space.cpp
    decoded_clip.cpp palette_batch.cpp
    pose.cpp pose_input.cpp sample.cpp sides.cpp simd.cpp skeleton.cpp skinning.cpp spring_rig.cpp
    archive/archive.cpp archive/container.cpp archive/read_clip.cpp archive/read_rig.cpp
    archive/read_springs.cpp
    codec1/sample.cpp
    codec2/constants.cpp codec2/sample.cpp
  USES core
  LIBRARIES tarsus_highway tarsus_xxhash)

# The kernels need vectors of four lanes or eight, and codec 2's can use sixteen. The fallback must
# be EMU128, which Highway avoids on GCC 12 for a fault in an operation that Tarsus does not use.
# The sanitizers are slow to compile each target, so they get one of each width.
target_compile_definitions(tarsus_anim PRIVATE HWY_BROKEN_EMU128=0)
set(unused "HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV$<$<CONFIG:Debug>:|HWY_SSE4|HWY_SSSE3>")
set_source_files_properties(kernels.cpp codec1/sample.cpp PROPERTIES
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=((HWY_AVX2-1)|${unused})")
set_source_files_properties(codec2/sample.cpp PROPERTIES
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|${unused});TARSUS_WIDE_KERNELS")

# The npm package is built for size, but these run for each joint in every frame.
if(TARSUS_BUILD_WEB AND CMAKE_CROSSCOMPILING)
  set_source_files_properties(kernels.cpp codec2/sample.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()

# Linked before anim, whose own definitions are then never asked for. Natively it is only checked.
if(TARSUS_BUILD_WEB OR TARSUS_BUILD_TESTS)
  add_library(tarsus_clips_only OBJECT clips_only.cpp)
  _tarsus_configure(tarsus_clips_only OFF)
  target_link_libraries(tarsus_clips_only PUBLIC tarsus::anim)
endif()
