#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

// Small ozz archives, laid out by hand. Each has a hip, a knee 1 m below it, and the clip "kick":
// in 2 s the hip turns a quarter about z and rises from 1 m to 1.5 m.

namespace tarsus::test {

class OzzBuilder {
 public:
  explicit OzzBuilder(bool big_endian = false)
      : big_endian_(big_endian), bytes_(1, big_endian ? '\0' : '\1') {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  OzzBuilder& object(std::string_view tag, std::uint32_t version) {
    bytes_.append(tag).push_back('\0');
    return put<std::uint32_t>({version});
  }

  template <class Number>
  OzzBuilder& put(std::initializer_list<Number> numbers, int times = 1) {
    for (int i = 0; i < times; ++i) {
      for (const Number number : numbers) {
        bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
        if (big_endian_) std::reverse(bytes_.end() - sizeof number, bytes_.end());
      }
    }
    return *this;
  }

  OzzBuilder& skeleton() {
    object("ozz-skeleton", 2)
        .put<std::uint32_t>({2, 9})
        .text({"hip\0knee\0", 9})
        .put<std::int16_t>({-1, 0});
    return put<float>({0}, 4).put<float>({1, -1, 0, 0}).put<float>({0}, 16).put<float>({1}, 16);
  }

  OzzBuilder& raw_skeleton() {
    object("ozz-raw_skeleton", 1)
        .put<std::uint32_t>({1, 1, 3})
        .text("hip")
        .put<float>({0, 1, 0, 0, 0, 0, 1, 1, 1, 1});
    put<std::uint32_t>({1, 1, 4}).text("knee").put<float>({0, -1, 0, 0, 0, 0, 1, 1, 1, 1});
    return put<std::uint32_t>({0});
  }

  OzzBuilder& raw_animation() {
    object("ozz-raw_animation", 3).put<float>({2}).put<std::uint32_t>({2, 1});
    put<std::uint32_t>({2, 1}).put<float>({0, 0, 1, 0, 2, 0, 1.5F, 0});
    put<std::uint32_t>({2, 1}).put<float>({0, 0, 0, 0, 1, 2, 0, 0, 0.70710678F, 0.70710678F});
    put<std::uint32_t>({0, 1, 1}).put<float>({0, 0, -1, 0});
    return put<std::uint32_t>({0, 0, 4}).text("kick");
  }

  OzzBuilder& animation_6() {
    object("ozz-animation", 6).put<float>({2}).put<std::uint32_t>({2, 4, 8, 8, 8}).text("kick");
    for (int key = 0; key < 24; ++key) {
      put<float>({key % 8 < 4 ? 0.0F : 1.0F})
          .put<std::uint16_t>({static_cast<std::uint16_t>(key % 4)});
      if (key / 8 != 1) {
        vector_key(key);
      } else {
        put<std::uint8_t>({3, 0}).put<std::int16_t>(
            {0, 0, key == 12 ? std::int16_t{32767} : std::int16_t{0}});
      }
    }
    return *this;
  }

  OzzBuilder& animation_7() {
    object("ozz-animation", 7)
        .put<float>({2})
        .put<std::uint32_t>({2, 4, 2, 8, 8, 8, 0, 0, 0, 0, 0, 0});
    text("kick").put<float>({0, 1});
    for (int key = 0; key < 24; ++key) {
      if (key % 8 == 0)
        put<std::uint8_t>({0, 0, 0, 0, 1, 1, 1, 1})
            .put<std::uint16_t>({0, 0, 0, 0, 4, 4, 4, 4})
            .put<float>({1});
      if (key / 8 != 1) {
        vector_key(key);
      } else {
        // w is the largest; 0x4000 is the nearest to 0 and 0x7FFF the root of a half.
        put<std::uint16_t>(
            {0x0003, 0x0002, key == 12 ? std::uint16_t{0xFFFF} : std::uint16_t{0x8001}});
      }
    }
    return *this;
  }

 private:
  OzzBuilder& text(std::string_view letters) {
    bytes_.append(letters);
    return *this;
  }

  /// As halves: 1, -1 and 1.5 are 3C00, BC00 and 3E00.
  void vector_key(int key) {
    constexpr std::uint16_t kHeights[] = {0x3C00, 0xBC00, 0, 0, 0x3E00, 0xBC00, 0, 0};
    if (key < 8) put<std::uint16_t>({0, kHeights[key], 0});
    if (key >= 16) put<std::uint16_t>({0x3C00}, 3);
  }

  bool big_endian_;
  std::string bytes_;
};

}  // namespace tarsus::test
