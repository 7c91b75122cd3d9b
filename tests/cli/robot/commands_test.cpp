#include "robot_program.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

TEST_F(RobotProgram, GoesFromInitToAWalk) {
  ASSERT_EQ(run("init quadruped -o dog.toml"), 0);
  EXPECT_EQ(run("init -o dog.toml"), 1);
  const Json legs = json("inspect dog.toml")["legs"];
  ASSERT_EQ(legs.size(), 4U);
  EXPECT_EQ(legs[0]["foot"], "left_front_foot");
  EXPECT_EQ(legs[0]["joints"], Json({"left_front_abduction", "left_front_hip", "left_front_knee"}));

  const Json walk = json("walk dog.toml --speed 3cm/s --seconds 10 -o walk.tarsus");
  EXPECT_NEAR(walk["distance_m"].get<double>(), 0.3, 0.015);
  EXPECT_LT(walk["max_foot_slip_mm"], 0.1);
  EXPECT_GT(walk["min_stability_margin_mm"], 0);
  EXPECT_EQ(walk["bytes"], std::filesystem::file_size(folder.path("walk.tarsus")));
}

TEST_F(RobotProgram, AWalkTakesChangingCommandsAndSaysWhenItIsTooFast) {
  folder.write("tour.jsonl", R"({"time": 1, "speed": "10cm/s"}
{"time": "6s", "speed": 0, "gait": "ripple"}
{"time": 8, "sit": true})");
  const Json tour = json("walk hexapod --commands tour.jsonl --seconds 12");
  EXPECT_NEAR(tour["distance_m"].get<double>(), 0.5, 0.01);
  EXPECT_LT(tour["body"]["position"][2], 0.05);
  EXPECT_EQ(json("walk hexapod --speed -2 --turn -0.1 --seconds 2")["speed_reduced"], true);
  EXPECT_THAT(err, HasSubstr("by the top speed of"));
  folder.write("bad.jsonl", "{\"time\": 1}\n{\"time\": 2, \"sped\": 1}");
  EXPECT_EQ(run("walk hexapod --commands bad.jsonl --seconds 1 -o w.csv"), 1);
  EXPECT_THAT(err, HasSubstr("bad.jsonl:2: 'sped' has no meaning here; did you mean 'speed'"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("w.csv")));
}

TEST_F(RobotProgram, AnUnknownEndingIsRefused) {
  // Walking would find that the gait is unknown, so the ending is checked before it.
  for (const std::string command :
       {"walk hexapod --seconds 1", "walk hexapod --seconds 1 --gait gallop", "export hexapod",
        "init"}) {
    EXPECT_NE(run(command + " -o out.json"), 0);
    EXPECT_THAT(err, HasSubstr("out.json: end the name in"));
    EXPECT_FALSE(std::filesystem::exists(folder.path("out.json")));
  }
}

TEST_F(RobotProgram, ExportWritesALibraryAndLosesNothingOfTheUsers) {
  const Json library = json("export quadruped --protocol pca9685 --gait trot -o libraries/Dog/");
  EXPECT_EQ(library["header"], "Dog.h");
  EXPECT_EQ(library["gaits"][0], "trot");
  EXPECT_EQ(library["calibrated"], false);
  EXPECT_THAT(contents_of(folder.path("libraries/Dog/library.properties")),
              HasSubstr("name=Dog\n"));
  EXPECT_EQ(Json::parse(contents_of(folder.path("libraries/Dog/library.json")))["name"], "Dog");

  folder.write("libraries/Dog/examples/Walk/Walk.ino", "I2cPort<Mine>");
  ASSERT_EQ(run("export hexapod -o libraries/Dog"), 0) << err;
  EXPECT_THAT(err, HasSubstr("was kept, but these servos need a SerialPort"));
  EXPECT_EQ(contents_of(folder.path("libraries/Dog/examples/Walk/Walk.ino")), "I2cPort<Mine>");
  EXPECT_THAT(contents_of(folder.path("libraries/Dog/src/TarsusRobot.hpp")), HasSubstr("middle"));

  for (const auto& [arguments, words] : {std::pair{"-o libraries", "is there already"},
                                         {"-o 'My Dog'", "only letters"},
                                         {"-o Servo", "Servo.h is taken"},
                                         {"-o Cat --torque 1", "not for a library"},
                                         {"-o cat.urdf --protocol lx16a", "only into a library"}}) {
    EXPECT_NE(run(std::string("export hexapod ") + arguments), 0);
    EXPECT_THAT(err, HasSubstr(words));
  }
}

TEST_F(RobotProgram, ExportingAgainNamesAHeaderThatIsLeftFromAnotherName) {
  ASSERT_EQ(run("export hexapod -o Dog"), 0) << err;
  folder.write("Dog/src/Mine.h", "// The user's own.\n");
  ASSERT_EQ(run("export hexapod -o Dog"), 0) << err;
  EXPECT_THAT(err, testing::Not(HasSubstr("another name")));
  std::filesystem::rename(folder.path("Dog"), folder.path("Cat"));
  ASSERT_EQ(run("export hexapod -o Cat"), 0) << err;
  EXPECT_THAT(err, HasSubstr("Dog.h is left from another name. Delete it, and include Cat.h"));
  EXPECT_THAT(err, testing::Not(HasSubstr("Mine.h")));
  EXPECT_TRUE(std::filesystem::exists(folder.path("Cat/src/Dog.h")));
}

TEST_F(RobotProgram, TheHeightThatIsAdvisedForAPostureTakesAllOfIt) {
  const std::string walk = "walk hexapod --pitch 0.3 --seconds 3";
  EXPECT_LT(json(walk)["posture_share"], 1);
  EXPECT_THAT(err, HasSubstr("steps were lowered to 40%"));
  const std::string advice = "With a --height of ";
  ASSERT_THAT(err, HasSubstr(advice));
  const std::string rest = err.substr(err.find(advice) + advice.size());
  EXPECT_EQ(json(walk + " --height " + rest.substr(0, rest.find(' ')))["posture_share"], 1);
}

TEST_F(RobotProgram, ANameStaysTextInALibrarysSource) {
  ASSERT_EQ(run("init -o odd.toml"), 0);
  std::string toml = contents_of(folder.path("odd.toml"));
  toml.replace(toml.find("\"left_front\""), 12, R"('a");b(\')");
  folder.write("odd.toml", toml);
  ASSERT_EQ(run("export odd.toml -o Odd"), 0) << err;
  const std::string source = contents_of(folder.path("Odd/src/TarsusRobot.hpp"));
  EXPECT_THAT(source, HasSubstr(R"("a\042\051\073b\050\134_coxa")"));
  EXPECT_THAT(source, testing::Not(HasSubstr("b(")));
}

TEST_F(RobotProgram, FeetInTheAirAreNotDown) {
  const Json lying = json("fk hexapod --angles 0,90deg,90deg");
  EXPECT_EQ(lying["planted"].size(), 0U);
  EXPECT_EQ(lying["on_body"], true);
  ASSERT_EQ(run("fk quadruped --angles 0,0,-150deg"), 0);
  EXPECT_THAT(out, HasSubstr("It kneels on 4 legs and has 0 feet down"));
  // The feet are 50 mm below the hips, and the belly 60.
  ASSERT_EQ(run("init hexapod -o low.toml"), 0);
  folder.write("low.toml", contents_of(folder.path("low.toml")) +
                               "[[shape]]\nlink = 'body'\nsize = [0.1, 0.05, 0.12]\n");
  const Json low = json("fk low.toml --angles 0,90deg,-90deg");
  EXPECT_NEAR(low["height"].get<double>(), 0.06, 1e-6);
  EXPECT_EQ(low["planted"].size(), 0U);
}

TEST_F(RobotProgram, IkAndFkUndoEachOther) {
  const Json pose = json("ik hexapod --shift 10mm,0,2cm --tilt 0,5deg,0");
  std::string angles;
  for (const auto& [joint, angle] : pose["angles"].items())
    angles += " --angles " + joint + "=" + angle.dump();
  const Json rest = json("fk hexapod" + angles);
  EXPECT_NEAR(rest["height"].get<double>(), pose["body"]["position"][2].get<double>(), 1e-7);
  EXPECT_NEAR(rest["tilt"].get<double>(), 0.0872665, 1e-6);
  EXPECT_NEAR(json("fk hexapod --angles 0,0,0")["height"].get<double>(), 0.13, 1e-9);
  EXPECT_EQ(json("ik hexapod --tip left_front_foot --to 0.2,0.15,-0.1")["reached"], true);
  EXPECT_EQ(json("ik hexapod --tip left_front_foot --to 1,1,0", 1)["reached"], false);
}

TEST_F(RobotProgram, FramesTooFewToShowAStepAreNoted) {
  EXPECT_EQ(run("walk hexapod --seconds 10 --rate 1"), 0);
  EXPECT_THAT(err, HasSubstr("raise --rate"));
}

TEST_F(RobotProgram, APoseWithoutASolutionSaysWhyOrGivesTheNearest) {
  EXPECT_EQ(run("ik hexapod --shift 0,0,-150mm"), 1);
  EXPECT_EQ(out, "");
  EXPECT_THAT(
      err, testing::AllOf(HasSubstr("52.5 mm below the ground"), HasSubstr("Raise the body by")));
  EXPECT_EQ(json("ik hexapod --shift 0,0,-150mm", 1)["outcome"], "body-below-ground");
  EXPECT_EQ(json("ik hexapod --shift 0,0,-150mm --nearest")["outcome"], "ok");
}

TEST_F(RobotProgram, ABatchAnswersEveryLineEvenABadOne) {
  folder.write("in.jsonl",
               "\xEF\xBB\xBF{\"params\": {\"tz\": 1}}\r\n{oops\r\n\r\n{\"id\": 7, \"params\": "
               "{\"tx\": true}}\r\n{\"params\": {}}");
  EXPECT_EQ(run("ik --batch in.jsonl --nearest"), 1);
  const std::vector<Json> lines = json_lines_of(out);
  ASSERT_EQ(lines.size(), 4U);
  EXPECT_EQ(lines[0]["class"], "no-support-four");
  EXPECT_EQ(lines[0]["nearest"]["class"], "ok");
  EXPECT_THAT(lines[1]["error"].get<std::string>(), HasSubstr("in.jsonl:2: this is not JSON"));
  EXPECT_EQ(lines[2], Json({{"id", 7}, {"error", "in.jsonl:4: params.tx must be a number"}}));
  EXPECT_EQ(lines[3]["class"], "ok");
}

TEST_F(RobotProgram, BadUsageExitsWithTwo) {
  for (const char* arguments :
       {"", "ik", "walk hexapod", "walk hexapod --seconds 0",
        "walk hexapod --seconds 1 --gait skip", "walk hexapod --seconds 1 --speed fast",
        "ik hexapod --tilt 10,0,0", "ik hexapod --tilt 0,5,0", "ik hexapod --leg-stance 20",
        "walk hexapod --seconds 1 --pitch 5", "ik hexapod --shift 1,2", "fk hexapod --angles 1,2",
        "export hexapod -o x.stl", "inspect hexapod --feet a", "init unicorn"}) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_EQ(out, "") << arguments;
  }
  EXPECT_EQ(run("inspect missing.urdf"), 1);
  EXPECT_THAT(err, HasSubstr("missing.urdf"));
}

}  // namespace
}  // namespace tarsus::test
