// All of Tarsus that a microcontroller runs, in one file and in single precision.

#if __cplusplus < 202002L
#error Tarsus needs GCC 11 or later and C++20. For the Arduino IDE, put the line \
compiler.cpp.extra_flags=-std=gnu++20 in a file platform.local.txt, beside the platform.txt of \
your board, and restart the IDE. For a Teensy, change -std in the build.flags.cpp of boards.txt.
#else

#define TARSUS_FIRMWARE
#ifndef NDEBUG
#define NDEBUG
#endif

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wpsabi"
#pragma GCC diagnostic ignored "-Wrestrict"
#pragma GCC diagnostic ignored "-Wunused-function"

#include "core/messages.cpp"
#include "core/quat.cpp"
#include "core/text.cpp"
#include "elementary.inc"
#include "ik/chain/chain.cpp"
#include "ik/chain/descent.cpp"
#include "ik/chain/three_hinges.cpp"
#include "legs/collision/checker.cpp"
#include "legs/collision/convex.cpp"
#include "legs/collision/model.cpp"
#include "legs/collision/overlap.cpp"
#include "legs/model/links.cpp"
#include "legs/model/robot.cpp"
#include "legs/model/stance.cpp"
#include "legs/model/two_joints.cpp"
#include "legs/pose/leg_fit.cpp"
#include "legs/pose/solver.cpp"
#include "legs/pose/support.cpp"
#include "legs/walk/balance.cpp"
#include "legs/walk/body.cpp"
#include "legs/walk/feet.cpp"
#include "legs/walk/gait.cpp"
#include "legs/walk/pace.cpp"
#include "legs/walk/posture.cpp"
#include "legs/walk/sensors.cpp"
#include "legs/walk/skid.cpp"
#include "legs/walk/walker.cpp"
#include "robot.cpp"
#include "servo/calibration.cpp"
#include "servo/devices.cpp"
#include "servo/gate.cpp"
#include "servo/protocols/driver.cpp"
#include "servo/protocols/dynamixel.cpp"
#include "servo/protocols/feetech.cpp"
#include "servo/protocols/lx16a.cpp"
#include "servo/protocols/maestro.cpp"
#include "servo/protocols/pca9685.cpp"
#include "servo/protocols/pulse_board.cpp"
#include "servo/protocols/ssc32.cpp"
#include "servo/protocols/wire.cpp"
#include "servo/rig.cpp"
#include "servo/watch.cpp"

// Without exceptions these can only stop. The standard library's own would bring in all that
// throwing needs, which not every board's linker script has a place for.
#if defined(__GLIBCXX__) && !defined(__cpp_exceptions)
namespace std {
[[gnu::weak]] void __throw_bad_alloc() { abort(); }
[[gnu::weak]] void __throw_bad_array_new_length() { abort(); }
[[gnu::weak]] void __throw_bad_function_call() { abort(); }
[[gnu::weak]] void __throw_length_error(const char*) { abort(); }
[[gnu::weak]] void __throw_logic_error(const char*) { abort(); }
[[gnu::weak]] void __throw_out_of_range_fmt(const char*, ...) { abort(); }
}  // namespace std
#endif

// What `robot export` wrote for this robot.
#include <TarsusRobot.hpp>

#endif
