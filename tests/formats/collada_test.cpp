#include <csignal>

#include "bake/scenes.hpp"
#include "files.hpp"
#include "formats/isolated.hpp"
#include "tarsus/formats/fbx.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kSlideDae = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_lights><light id="l"><technique_common><point><color> 1 1 1 </color></point></technique_common></light></library_lights>
<library_animations><animation id="a">
<source id="in"><float_array id="t" count="2">0 2</float_array><technique_common><accessor source="#t" count="2"><param name="TIME" type="float"/></accessor></technique_common></source>
<source id="out"><float_array id="v" count="2">100 300</float_array><technique_common><accessor source="#v" count="2"><param name="Z" type="float"/></accessor></technique_common></source>
<sampler id="s"><input semantic="INPUT" source="#in"/><input semantic="OUTPUT" source="#out"/></sampler>
<channel source="#s" target="id-hip/place.Z"/></animation></library_animations>
<library_visual_scenes><visual_scene id="scene">
<node id="id-hip" name="hip" type="JOINT"><translate sid="place">0 0 100</translate><rotate sid="turn">0 0 1 90</rotate>
<node id="id-toe" name="toe" type="JOINT"><translate sid="place">50 0 0</translate></node></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>)";

TEST(Collada, ItsUnitAndUpAxisAreAppliedToARigWithoutAMesh) {
  ASSERT_TRUE(is_collada(bytes_of(kSlideDae)));
  const Result<Source> source = read_collada(bytes_of(kSlideDae), "slide.dae");
  ASSERT_EQ(message_of(source), "(no error)");
  EXPECT_EQ(source->scene.clips.at(0).name, "slide");
  EXPECT_EQ(source->scene.meshes.size(), 0U);
  EXPECT_LT(length(position_of(source->scene, "toe", 1) - Vec3d{0, 2, -0.5}), 1e-6);
}

TEST(Collada, AnimationsThatNoClipListsAreOneClipAndAnglesTurnAllTheWay) {
  const std::string text = replaced(std::string(kSlideDae), "</library_animations>", R"(<animation>
<source id="in2"><float_array count="2">0 4</float_array></source>
<source id="out2"><float_array count="2">0 720</float_array></source>
<sampler id="s2"><input semantic="INPUT" source="#in2"/><input semantic="OUTPUT" source="#out2"/></sampler>
<channel source="#s2" target="id-hip/turn.ANGLE"/></animation></library_animations>)");
  const Scene scene = read_collada(bytes_of(text), "slide.dae").value().scene;
  ASSERT_EQ(scene.clips.size(), 1U);
  EXPECT_EQ(scene.clips[0].duration, 4);
  for (double time = 0; time < 4; time += 0.013) {
    const Vec3d toe{std::cos(kPi * time) / 2, 1 + std::min(time, 2.0), -std::sin(kPi * time) / 2};
    ASSERT_LT(length(position_of(scene, "toe", time) - toe), 5e-5) << time;
  }
}

TEST(Collada, AMorphMovesOnlyOneOfTwoVerticesInOnePlace) {
  const auto geometry = [](const std::string& id, const std::string& positions) {
    return replaced(
        R"(<geometry id="@"><mesh><source id="@p"><float_array id="@a" count="12">)" + positions +
            R"(</float_array><technique_common><accessor source="#@a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="@v"><input semantic="POSITION" source="#@p"/></vertices><triangles count="2">
<input semantic="VERTEX" source="#@v" offset="0"/><p>0 1 2 0 3 1</p></triangles></mesh></geometry>)",
        "@", id);
  };
  const std::string libraries =
      "<library_geometries>" + geometry("shut", "0 0 0 1 0 0 0 1 0 0 1 0") +
      geometry("open", "0 0 0 1 0 0 0 1 0 0 1 50") + R"(</library_geometries><library_controllers>
<controller id="m"><morph source="#shut"><source id="mt"><IDREF_array count="1">open</IDREF_array></source>
<source id="mw"><float_array count="1">0.25</float_array></source><targets><input semantic="MORPH_TARGET" source="#mt"/>
<input semantic="MORPH_WEIGHT" source="#mw"/></targets></morph></controller></library_controllers><library_animations>)";
  std::string text = replaced(std::string(kSlideDae), "<library_animations>", libraries);
  text = replaced(text, "</visual_scene>",
                  R"(<node name="lips"><instance_controller url="#m"/></node></visual_scene>)");
  const Scene scene =
      read_collada(bytes_of(replaced(text, "id-hip/place.Z", "mw(0)")), "a.dae").value().scene;
  const SourceMorphTarget& target = scene.meshes.at(0).targets.at(0);
  EXPECT_EQ(scene.meshes[0].positions.size(), 4U);
  EXPECT_THAT(target.positions, testing::ElementsAre(Vec3{0, 0, 0.5}));
  EXPECT_EQ(target.rest_weight, 0.25);
  EXPECT_EQ(scene.clips.at(0).tracks.at(0).name, "lips.open");
}

TEST(Isolated, ACrashOrAnExceptionInALibraryIsAnError) {
  const auto outcome = [](void (*misbehave)()) {
    return message_of(detail::run_isolated("Parser", 0, [&]() -> Result<std::string> {
      misbehave();
      return "fine";
    }));
  };
  EXPECT_THAT(outcome([] { static_cast<void>(std::raise(SIGSEGV)); }),
              HasSubstr("Parser crashed on it (signal 11)"));
  EXPECT_THAT(outcome([] { throw std::out_of_range("index"); }),
              HasSubstr("Parser cannot read it: index"));
  EXPECT_EQ(outcome([] {}), "(no error)");
}

}  // namespace
}  // namespace tarsus::test
