// Long rows are read many numbers at a time. These hold that to strtod and to libm.

#include <bit>
#include <cstdlib>

#include "bake/scenes.hpp"
#include "core/random.hpp"
#include "files.hpp"
#include "tarsus/formats/bvh.hpp"

namespace tarsus::test {
namespace {

/// A root for each list of channels.
Result<Source> read_rows(const std::vector<std::string>& channels, int frames,
                         const std::string& rows) {
  std::string text = "HIERARCHY\n";
  for (std::size_t i = 0; i < channels.size(); ++i)
    text += "ROOT j" + std::to_string(i) + " { OFFSET 0 0 0 CHANNELS " + channels[i] + " }\n";
  text += "MOTION\nFrames: " + std::to_string(frames) + "\nFrame Time: 1\n" + rows;
  return read_bvh(bytes_of(text), "rows.bvh", {1});
}

std::string any_word(Random& random) {
  const auto digits = [&](std::uint64_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random.bits() % 10);
    return text;
  };
  const std::array signs{"", "", "-", "-", "+"};
  const std::array exponents{"e-", "E+", "e"};
  std::string word = signs[random.bits() % 5];
  const std::string whole = digits(random.bits() % 6);
  word += whole;
  if (whole.empty() || random.bits() % 5 != 0)
    word += '.' + digits(random.bits() % 9 + (whole.empty() ? 1 : 0));
  if (random.bits() % 6 == 0) {
    word += exponents[random.bits() % 3];
    word += std::string(random.bits() % 3, '0') +
            std::to_string(random.bits() % (word.back() == '-' ? 30 : 3));
  }
  return word;
}

TEST(BvhRows, EveryNumberHasTheBitsOfStrtod) {
  Random random;
  const std::array gaps{" ", " ", " ", "\t", "   "};
  const std::array line_ends{"\n", " \n", "\r\n", "\r"};
  for (const std::size_t joints : {1, 7, 8, 43, 100}) {
    std::string rows;
    std::vector<std::vector<double>> expected(joints);
    for (int frame = 0; frame < 100; ++frame) {
      for (std::size_t i = 0; i < 3 * joints; ++i) {
        const std::string word = any_word(random);
        expected[i / 3].push_back(std::strtod(word.c_str(), nullptr));
        rows += (i > 0 ? gaps[random.bits() % 5] : "") + word;
      }
      rows += line_ends[random.bits() % 4];
    }
    if (joints == 8) std::ranges::replace(rows, '.', ',');
    const Result<Source> source = read_rows({joints, "3 Xposition Yposition Zposition"}, 100, rows);
    ASSERT_TRUE(source) << message_of(source);
    for (std::size_t joint = 0; joint < joints; ++joint)
      ASSERT_EQ(source->scene.clips[0].joints[joint].translation->values, expected[joint]);
  }
}

TEST(BvhRows, AWordThatIsAlmostANumberIsRefusedAtItsPlace) {
  for (const std::string word : {".",   "-",   "-.",    "1.2.3",  "1-2",      "--1",     "1,5",
                                 "1e",  "1e+", "1e-5x", "-.e-10", "1.2.e-10", "1.5e-1x", "e5",
                                 "1/2", "1;2", "12a",   "nan",    "1e999",    "1\xB0",   "1!"}) {
    std::string rows;
    for (int i = 0; i < 90; ++i) rows += (i == 40 ? word : "-1.25") + ' ';
    EXPECT_THAT(message_of(read_rows({30, "3 Xposition Yposition Zposition"}, 1, rows)),
                testing::HasSubstr("value 41 of frame"))
        << word;
  }
}

/// Writes an angle for each axis, and returns their product.
Quatd append_turns(const std::string& axes, Random& random, std::string& row) {
  Quatd q;
  for (const char axis : axes) {
    const double degrees = random.bits() % 4 == 0 ? 45.0 * std::round(random.between(-20, 20))
                                                  : std::round(random.between(-1e6, 1e6)) / 1000;
    row += std::to_string(degrees) + ' ';
    Vec3d along;
    along[axis - 'X'] = std::sin(degrees * kPi / 360);
    q = q * Quatd::from_parts(along, std::cos(degrees * kPi / 360));
  }
  return q;
}

TEST(BvhRows, AnyAxesInAnyOrderTurnAsLibmSays) {
  Random random;
  for (const std::string axes : {"XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "Y", "ZX"}) {
    for (const bool moves_last : {false, true}) {
      std::string channels = std::to_string(axes.size() + (moves_last ? 1 : 0));
      for (const char axis : axes) channels += std::string(" ") + axis + "rotation";
      std::string rows;
      std::vector<Quatd> expected(700);
      for (Quatd& q : expected) {
        q = append_turns(axes, random, rows);
        rows += moves_last ? "7\n" : "\n";
      }
      const Result<Source> source =
          read_rows({channels + (moves_last ? " Xposition" : "")}, 700, rows);
      ASSERT_TRUE(source) << message_of(source);
      const std::vector<double>& keys = source->scene.clips[0].joints[0].rotation->values;
      ASSERT_EQ(keys.size(), 4 * expected.size());
      for (std::size_t i = 0; i < keys.size(); ++i)
        ASSERT_NEAR(keys[i], (std::bit_cast<std::array<double, 4>>(expected[i / 4])[i % 4]), 1e-14)
            << axes;
    }
  }
}

}  // namespace
}  // namespace tarsus::test
