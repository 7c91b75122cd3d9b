#define SDL_MAIN_HANDLED
#include <SDL2/SDL.h>

#include "servo/bench.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// One of SDL's virtual joysticks, in the library that Tarsus loads.
class VirtualPad : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER), 0); }
  void TearDown() override { SDL_Quit(); }

  void plug(SDL_JoystickType type, const std::string& mapping) {
    index = SDL_JoystickAttachVirtual(type, 6, 12, 1);
    ASSERT_GE(index, 0);
    joystick = SDL_JoystickOpen(index);
    std::array<char, 33> guid{};
    SDL_JoystickGetGUIDString(SDL_JoystickGetGUID(joystick), guid.data(), guid.size());
    if (mapping.empty()) return;
    // A mapping's id leaves out the checksum of the name.
    std::fill_n(&guid[4], 4, '0');
    ASSERT_GE(SDL_GameControllerAddMapping((guid.data() + (",Pad," + mapping)).c_str()), 0);
  }

  static std::optional<GamepadState> change_of(ControlInput& pad) {
    GamepadState state;
    if (pad.read(std::as_writable_bytes(std::span(&state, 1))) != sizeof state) return {};
    return state;
  }

  int index = 0;
  SDL_Joystick* joystick = nullptr;
};

TEST_F(VirtualPad, IsReadByItsMappingAndNotByItsNumbers) {
  // Axis 3 is a trigger, and button 4 is Y.
  plug(SDL_JOYSTICK_TYPE_GAMECONTROLLER,
       "a:b0,b:b1,x:b3,y:b4,leftshoulder:b6,dpup:h0.1,dpdown:h0.4,leftx:a0,lefty:a1,rightx:a2,"
       "lefttrigger:a3,righttrigger:a4,righty:a5");
  SDL_JoystickSetVirtualAxis(joystick, 3, -32768);
  const auto pad = open_gamepad("");
  ASSERT_EQ(error_of(pad), "");
  EXPECT_EQ(change_of(**pad), GamepadState{});
  EXPECT_FALSE(change_of(**pad));

  for (const auto& [button, bit] : {std::pair{0, GamepadState::kA},
                                    {1, GamepadState::kB},
                                    {4, GamepadState::kY},
                                    {6, GamepadState::kLeftShoulder}}) {
    SDL_JoystickSetVirtualButton(joystick, button, 1);
    EXPECT_EQ(change_of(**pad), GamepadState{.buttons = bit});
    SDL_JoystickSetVirtualButton(joystick, button, 0);
  }
  SDL_JoystickSetVirtualHat(joystick, 0, SDL_HAT_UP);
  EXPECT_EQ(change_of(**pad), GamepadState{.buttons = GamepadState::kUp});
  SDL_JoystickSetVirtualHat(joystick, 0, SDL_HAT_DOWN);
  SDL_JoystickSetVirtualAxis(joystick, 0, 10'000);
  SDL_JoystickSetVirtualAxis(joystick, 1, -20'000);
  SDL_JoystickSetVirtualAxis(joystick, 2, 30'000);
  EXPECT_EQ(change_of(**pad), (GamepadState{10'000, -20'000, 30'000, GamepadState::kDown}));

  SDL_JoystickDetachVirtual(index);
  std::array<std::byte, 8> bytes{};
  EXPECT_EQ((*pad)->read(bytes), std::nullopt);
}

TEST_F(VirtualPad, IsNotTakenInPlaceOfTheDeviceThatWasNamed) {
  plug(SDL_JOYSTICK_TYPE_GAMECONTROLLER, "");
  EXPECT_THAT(error_of(open_gamepad("/dev/null")), HasSubstr("it is not a gamepad"));
  EXPECT_THAT(error_of(open_gamepad("/dev/null/absent")), HasSubstr("cannot open"));
}

TEST_F(VirtualPad, IsRefusedIfItsLayoutIsUnknown) {
  plug(SDL_JOYSTICK_TYPE_FLIGHT_STICK, "");
  EXPECT_THAT(error_of(open_gamepad("")), HasSubstr("SDL_GAMECONTROLLERCONFIG"));
}

}  // namespace
}  // namespace tarsus::test
