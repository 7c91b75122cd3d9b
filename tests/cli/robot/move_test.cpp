#include "robot_program.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

class Moves : public RobotProgram {
 protected:
  std::string refusal(const std::string& keys, const std::string& walk = "hexapod") {
    folder.write("bad.toml", keys);
    EXPECT_EQ(run("walk " + walk + " --move bad.toml -o bad.csv"), 1) << keys;
    EXPECT_FALSE(std::filesystem::exists(folder.path("bad.csv")));
    return err;
  }

  /// One column of a CSV of angles.
  std::vector<double> column(const std::string& file, const std::string& name) {
    std::istringstream lines(contents_of(folder.path(file)));
    std::string line;
    std::getline(lines, line);
    const auto index = std::ranges::count(line.substr(0, line.find("," + name)), ',') + 1;
    std::vector<double> values;
    while (std::getline(lines, line)) {
      std::istringstream cells(line);
      std::string cell;
      for (int i = 0; i <= index; ++i) std::getline(cells, cell, ',');
      values.push_back(std::stod(cell));
    }
    return values;
  }
};

TEST_F(Moves, PassThroughTheirKeysSmoothlyAndNeverBeyond) {
  folder.write("sway.toml", R"(key = [
    {time = 1, shift = ["1cm", 0, 0]}, {time = "1500ms", shift = ["3cm", 0, 0]},
    {time = 2, tilt = [0, "8deg", 0]}, {time = 3, shift = [0, 0, 0]}])");
  EXPECT_EQ(json("walk hexapod --move sway.toml -o sway.csv")["seconds"], 3);
  const std::vector<double> x = column("sway.csv", "body_x");
  ASSERT_EQ(x.size(), 151U);
  for (const auto& [frame, expected] :
       {std::pair{0, 0.0}, {50, 0.01}, {75, 0.03}, {100, 0.03}, {150, 0}})
    EXPECT_NEAR(x[frame], expected, 1e-6);
  EXPECT_NEAR(std::ranges::max(x), 0.03, 1e-6);
  // It does not stop at a key on its way, and is no harsher than a minimum-jerk move of 2 cm.
  EXPECT_GT(x[51] - x[49], 0.0004);
  for (std::size_t i = 2; i < x.size(); ++i)
    EXPECT_LT(std::abs(x[i] - 2 * x[i - 1] + x[i - 2]), 5.78 * 0.02 / (25 * 25));
  EXPECT_NEAR(column("sway.csv", "body_qy").back(), std::sin(4 * std::numbers::pi / 180), 1e-6);
}

TEST_F(Moves, ARaisedFootLeavesTheWalkAndTheRestGoOn) {
  folder.write("carry.toml", R"(key = [{time = 0.5, shift = [0, "-3cm", 0]},
                                       {time = 1, feet.left_middle = [0, 0, "6cm"]}])");
  const Json walk =
      json("walk hexapod --gait wave --speed 3cm/s --seconds 8 --move carry.toml -o carry.csv");
  EXPECT_NEAR(walk["distance_m"].get<double>(), 0.24, 0.01);
  EXPECT_GT(walk["min_stability_margin_mm"], 0);
  const std::vector<double> down = column("carry.csv", "left_middle_contact");
  EXPECT_EQ(std::count(down.begin() + 50, down.end(), 1.0), 0);
  EXPECT_THAT(refusal(R"(key = [{time = 1, feet.left_front = [0, 0, "6cm"]}])",
                      "hexapod --speed 3cm/s --seconds 8"),
              HasSubstr("bad.toml: at "));
}

TEST_F(Moves, ThatCannotBeDoneSayWhenAndWhy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"(key = [{time = 1, shift = [0, 0, "20cm"]}])", "Lower the body"},
      {R"(key = [{time = 1, feet.left_front = ["3cm", 0, 0]}])", "left_front would slide"},
      {R"(key = [{time = 1, feet.left_front = [0, 0, "-1cm"]}])", "below the ground"},
      {R"(key = [{time = 0.1, feet.left_front = [0, 0, "5cm"]}])", "top speed"},
      {R"(key = [{time = 1, feet.left_frnot = [0, 0, "1cm"]}])", "did you mean 'left_front'"},
      {R"(key = [{time = 1, shift = [0, 0, 2]}])", "needs its unit"},
      {R"(key = [{time = 1, tilt = [0, 10, 0]}])", "needs its unit"},
      {R"(key = [{time = 2}, {time = 1}])", "bad.toml:1: a key must be later"},
      {"loop = true\nkey = [{time = 1, tilt = [0, 0.1, 0]}]", "must end as it begins"}};
  for (const auto& [keys, cause] : cases) EXPECT_THAT(refusal(keys), HasSubstr(cause));
  EXPECT_THAT(refusal(R"(key = [{time = 0.12, shift = [0, "4cm", 0]}])", "quadruped"),
              HasSubstr("momentum"));
  EXPECT_THAT(refusal("key = [{time = 1}]", "quadruped --gait trot --speed 5cm/s"),
              HasSubstr("choose another --gait"));
}

}  // namespace
}  // namespace tarsus::test
