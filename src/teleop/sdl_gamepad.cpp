#include "tarsus/teleop/input.hpp"

// SDL's game controller API knows which axis and button is which on each pad. It is loaded when a
// pad is asked for, and not linked: Debian's build brings some fifty libraries of windows and
// sound, which every command would then need, on a headless Pi too, and cross builds would need a
// second copy of. SDL2's binary interface is frozen, so its few calls are declared here.

#ifdef __linux__

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

namespace tarsus {
namespace {

struct Sdl {
  int (*set_hint)(const char* name, const char* value);
  int (*init)(std::uint32_t systems);
  void (*quit)(std::uint32_t systems);
  const char* (*error)();
  int (*joystick_events)(int state);
  int (*controller_events)(int state);
  int (*count)();
  const char* (*path)(int index);
  const char* (*name)(int index);
  int (*is_controller)(int index);
  void* (*open)(int index);
  void (*close)(void* pad);
  void (*update)();
  int (*attached)(void* pad);
  std::int16_t (*axis)(void* pad, int axis);
  std::uint8_t (*button)(void* pad, int button);

  static constexpr std::uint32_t kGameControllers = 0x2000;
  static constexpr int kLeftX = 0;
  static constexpr int kLeftY = 1;
  static constexpr int kRightX = 2;
  static constexpr std::array<std::pair<int, GamepadState::Button>, 6> kButtons{
      {{0, GamepadState::kA},
       {1, GamepadState::kB},
       {3, GamepadState::kY},
       {9, GamepadState::kLeftShoulder},
       {11, GamepadState::kUp},
       {12, GamepadState::kDown}}};
};

Result<Sdl> load_sdl() {
  void* const library = dlopen("libSDL2-2.0.so.0", RTLD_NOW | RTLD_LOCAL);
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
  };
  Sdl sdl{};
  if (library != nullptr && find(sdl.set_hint, "SDL_SetHint") &&
      find(sdl.init, "SDL_InitSubSystem") && find(sdl.quit, "SDL_QuitSubSystem") &&
      find(sdl.error, "SDL_GetError") && find(sdl.joystick_events, "SDL_JoystickEventState") &&
      find(sdl.controller_events, "SDL_GameControllerEventState") &&
      find(sdl.count, "SDL_NumJoysticks") && find(sdl.path, "SDL_JoystickPathForIndex") &&
      find(sdl.name, "SDL_JoystickNameForIndex") &&
      find(sdl.is_controller, "SDL_IsGameController") && find(sdl.open, "SDL_GameControllerOpen") &&
      find(sdl.close, "SDL_GameControllerClose") && find(sdl.update, "SDL_GameControllerUpdate") &&
      find(sdl.attached, "SDL_GameControllerGetAttached") &&
      find(sdl.axis, "SDL_GameControllerGetAxis") &&
      find(sdl.button, "SDL_GameControllerGetButton")) {
    return sdl;
  }
  return failure(ErrorCode::kUnsupported,
                 "a gamepad needs SDL 2.24 or later. On Debian: apt install libsdl2-2.0-0");
}

/// SDL's mappings are for a pad's event device, which sysfs lists beside its joystick device.
Result<std::string> event_device_of(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code problem;
  fs::path device = fs::canonical(path, problem);
  if (problem) return failure(ErrorCode::kIo, path + ": cannot open it: " + problem.message());
  for (fs::directory_iterator entry("/sys/class/input" / device.filename() / "device", problem);
       !problem && entry != fs::directory_iterator(); entry.increment(problem)) {
    const fs::path name = entry->path().filename();
    if (name.string().starts_with("event")) device.replace_filename(name);
  }
  if (access(device.c_str(), R_OK) == 0 || errno != EACCES) return device.string();
  return failure(ErrorCode::kIo,
                 device.string() + ": permission denied. Join the group input, and log in again");
}

class SdlGamepad final : public ControlInput {
 public:
  explicit SdlGamepad(const Sdl& sdl) : sdl_(sdl) {}
  SdlGamepad(const SdlGamepad&) = delete;
  SdlGamepad& operator=(const SdlGamepad&) = delete;
  ~SdlGamepad() override {
    if (pad_ != nullptr) sdl_.close(pad_);
    sdl_.quit(Sdl::kGameControllers);
  }

  /// Without a device, takes the first pad that SDL knows.
  Result<void> attach(const std::string& device) {
    // The pad is polled, and nothing would empty a queue of events.
    sdl_.joystick_events(0);
    sdl_.controller_events(0);
    std::optional<std::string> unknown;
    for (int i = 0; i < sdl_.count(); ++i) {
      const char* const path = sdl_.path(i);
      if (!device.empty() && (path == nullptr || device != path)) continue;
      if (sdl_.is_controller(i) == 0) {
        unknown = sdl_.name(i) != nullptr ? sdl_.name(i) : "";
        continue;
      }
      pad_ = sdl_.open(i);
      if (pad_ != nullptr) return {};
      return failure(ErrorCode::kIo, std::string("cannot open the gamepad: ") + sdl_.error());
    }
    if (unknown) {
      return failure(ErrorCode::kUnsupported,
                     "SDL does not know which stick is which on '" + *unknown +
                         "'. Put its mapping in the variable SDL_GAMECONTROLLERCONFIG");
    }
    return failure(ErrorCode::kIo,
                   device.empty() ? "no gamepad was found. Connect one, and join the group input"
                                  : device + ": it is not a gamepad");
  }

  std::optional<std::size_t> read(std::span<std::byte> bytes) override {
    sdl_.update();
    if (sdl_.attached(pad_) == 0) return std::nullopt;
    GamepadState state{sdl_.axis(pad_, Sdl::kLeftX), sdl_.axis(pad_, Sdl::kLeftY),
                       sdl_.axis(pad_, Sdl::kRightX)};
    for (const auto& [number, bit] : Sdl::kButtons) {
      if (sdl_.button(pad_, number) != 0) state.buttons |= bit;
    }
    // A pad that has gone out of range looks like one that is held still, and must time out.
    if (bytes.size() < sizeof state || std::exchange(last_, state) == state) return 0;
    std::memcpy(bytes.data(), &state, sizeof state);
    return sizeof state;
  }

 private:
  Sdl sdl_;
  void* pad_ = nullptr;
  std::optional<GamepadState> last_;
};

}  // namespace

Result<std::unique_ptr<ControlInput>> open_gamepad(const std::string& path) {
  const Result<std::string> device = path.empty() ? path : event_device_of(path);
  if (!device) return failure(device.error());
  const Result<Sdl> sdl = load_sdl();
  if (!sdl) return failure(sdl.error());
  sdl->set_hint("SDL_NO_SIGNAL_HANDLERS", "1");
  sdl->set_hint("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1");
  // Through the kernel's drivers, so that the pad has the path that was given.
  sdl->set_hint("SDL_JOYSTICK_HIDAPI", "0");
  sdl->set_hint("SDL_GAMECONTROLLER_USE_BUTTON_LABELS", "0");
  if (!device->empty()) sdl->set_hint("SDL_JOYSTICK_DEVICE", device->c_str());
  if (sdl->init(Sdl::kGameControllers) != 0) {
    return failure(ErrorCode::kIo, std::string("SDL cannot look for gamepads: ") + sdl->error());
  }
  auto pad = std::make_unique<SdlGamepad>(*sdl);
  if (const auto attached = pad->attach(*device); !attached) return failure(attached.error());
  return pad;
}

}  // namespace tarsus

#else

namespace tarsus {

Result<std::unique_ptr<ControlInput>> open_gamepad(const std::string& /*path*/) {
  return failure(ErrorCode::kUnsupported, "a gamepad needs Linux");
}

}  // namespace tarsus

#endif
