#include "tarsus/fields/fields.hpp"

#include <gmock/gmock.h>

#include "tarsus/fields/types.hpp"
#include "tarsus/text/decode.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Toe {
  std::string name;
  double length = 0.01;
};

Fields fields_of(Toe& toe) {
  return {"Toe",
          "",
          {field("name", types::text(), toe.name, "").required(),
           field("toe_length", types::length(), toe.length, "")}};
}

struct Paw {
  std::optional<double> step_height;
  bool has_claws = true;
  std::string mesh;
  Vec3d offset;
  std::vector<Toe> toes;
  std::map<std::string, double> errors;
};

Fields fields_of(Paw& paw) {
  using namespace types;
  return {"Paw",
          "",
          {
              field("step_height", types::length(), paw.step_height, "").also_named("lift"),
              field("has_claws", boolean(), paw.has_claws, ""),
              field("mesh", file(), paw.mesh, ""),
              field("offset", triple(offset()), paw.offset, ""),
              field("toes", records<Toe>(), paw.toes, ""),
              field("errors", map(error_bound()), paw.errors, ""),
          }};
}

Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

Result<Paw> paw_in(std::string_view toml) {
  return from_value<Paw>(parse_toml(bytes_of(toml), "pets/paw.toml").value(), Spelling::kSnake,
                         "pets/paw.toml");
}

TEST(Fields, AQuantityIsANumberInSiUnitsOrATextWithItsUnit) {
  EXPECT_EQ(paw_in("step_height = 0.03")->step_height, 0.03);
  EXPECT_EQ(paw_in("step_height = '3cm'")->step_height, 0.03);
  EXPECT_EQ(paw_in("lift = '1in'")->step_height, 0.0254);
  EXPECT_EQ(paw_in("")->step_height, std::nullopt);
  EXPECT_EQ(paw_in("offset = [1, '-2m', 3]")->offset, (Vec3d{1, -2, 3}));
  EXPECT_EQ(paw_in("offset = '1,-2m,3'")->offset, (Vec3d{1, -2, 3}));
}

TEST(Fields, ANumberThatWasLikelyMeantInAnotherUnitNeedsItsOwn) {
  Reading flags;
  for (const Value& bare : {Value(1), Value(0.1), Value("1")})
    EXPECT_FALSE(types::error_bound().read(bare, flags));
  EXPECT_EQ(types::error_bound().read("1m", flags).value(), 1);
  EXPECT_EQ(types::error_bound().read(0.01, flags).value(), 0.01);
  EXPECT_FALSE(types::hertz().read(0.0333, flags));
  EXPECT_EQ(types::hertz().read("0.5Hz", flags).value(), 0.5);
}

TEST(Fields, ANameWithoutItsNamespaceIsSuggestedWithIt) {
  const std::vector<std::string> joints{"mixamorig:Hips", "mixamorig:LeftHand"};
  EXPECT_EQ(detail::suggest("LeftHand", joints), "; did you mean 'mixamorig:LeftHand'?");
}

TEST(Fields, AFileCountsFromTheFolderOfTheFileThatNamesIt) {
  EXPECT_EQ(paw_in("mesh = 'a.glb'")->mesh, "pets/a.glb");
  EXPECT_EQ(from_value<Paw>(Value::table({{"mesh", "a.glb"}}), Spelling::kSnake)->mesh, "a.glb");
}

TEST(Fields, EveryFaultOfAFileHasItsLine) {
  const Error error =
      paw_in("step_height = -1\nhas_claw = true\n[[toes]]\n[errors]\na = 0.1").error();
  EXPECT_EQ(error.code(), ErrorCode::kBadInput);
  EXPECT_THAT(
      error.message(),
      AllOf(HasSubstr("paw.toml:1: 'step_height' must be more than 0"),
            HasSubstr("paw.toml:2: 'has_claw' has no meaning here; did you mean 'has_claws'?"),
            HasSubstr("paw.toml:3: 'name' is missing"),
            HasSubstr("paw.toml:4: 'errors': 'a': so large an error needs its unit")));
  EXPECT_THAT(paw_in("step_height = 1\nlift = 2").error().message(),
              HasSubstr("'step_height' and 'lift' are one option"));
}

TEST(Fields, AFaultOfAnObjectHasItsPathInTheFacesOwnSpelling) {
  const Value toe = Value::table({{"name", "big"}, {"toeLength", true}});
  const Error error =
      from_value<Paw>(Value::table({{"toes", Value::array(std::array{toe})}}), Spelling::kCamel)
          .error();
  EXPECT_EQ(error.code(), ErrorCode::kInvalidArgument);
  EXPECT_EQ(error.message(), "toes[0]: 'toeLength' must be a number, not true or false");
}

TEST(Fields, WhatIsWrittenReadsBackButOnlyFieldsChangeTheirCase) {
  const Paw paw{.step_height = 0.5,
                .has_claws = false,
                .mesh = "m",
                .toes = {{"big", 0.25}},
                .errors = {{"left_toe", 0.002}}};
  const Value value = to_value(paw, Spelling::kCamel);
  EXPECT_EQ(value["stepHeight"].number, 0.5);
  EXPECT_EQ(value["errors"]["left_toe"].number, 0.002);
  const Paw again = from_value<Paw>(value, Spelling::kCamel).value();
  EXPECT_FALSE(again.has_claws);
  EXPECT_EQ(again.toes.at(0).length, 0.25);
  EXPECT_EQ(again.errors, paw.errors);
}

TEST(Respell, EachFaceWritesAMarkedNameItsOwnWay) {
  const std::string message = "give `foot_offset`, or `up`.";
  EXPECT_EQ(respell(message, Spelling::kFlag), "give --foot-offset, or --up.");
  EXPECT_EQ(respell(message, Spelling::kSnake), "give 'foot_offset', or 'up'.");
  EXPECT_EQ(respell(message, Spelling::kCamel), "give 'footOffset', or 'up'.");
  EXPECT_EQ(respell(message, Spelling::kMarked), message);
}

TEST(Respell, AUsersOwnBackquotesStay) {
  for (const char* text : {"take`a`.bvh: no", "'`a`' is no clip", "`a`b", "``", "`", "a `B` c"})
    EXPECT_EQ(respell(text, Spelling::kFlag), text);
}

TEST(DecodeText, EveryUnicodeFormGivesTheSameUtf8) {
  using namespace std::string_view_literals;
  // "aé" and U+1F43E, as the Unicode standard encodes them.
  std::vector<std::string> texts;
  for (const std::string_view file :
       {"\xEF\xBB\xBF"
        "a\xC3\xA9\xF0\x9F\x90\xBE"sv,
        "\xFF\xFE"
        "a\0\xE9\0\x3D\xD8\x3E\xDC"sv,
        "\xFE\xFF\0a\0\xE9\xD8\x3D\xDC\x3E"sv, "a\0\xE9\0\x3D\xD8\x3E\xDC"sv}) {
    std::string storage;
    texts.emplace_back(decode_text(bytes_of(file), storage));
  }
  EXPECT_THAT(texts, testing::Each("a\xC3\xA9\xF0\x9F\x90\xBE"));
}

TEST(DecodeText, AZeroDoesNotEndTheText) {
  using namespace std::string_view_literals;
  std::string storage;
  EXPECT_THAT(decode_text(bytes_of("\xFF\xFE"
                                   "a\0\0\0b\0"sv),
                          storage),
              ElementsAre('a', 0, 'b'));
}

}  // namespace
}  // namespace tarsus::test
