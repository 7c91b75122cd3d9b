// Compiles a state of motion matching: its takes, their features, and the index over those.

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "play/graph/builder.hpp"
#include "play/matching/library.hpp"
#include "play/matching/oddness.hpp"
#include "play/matching/query.hpp"
#include "play/number_text.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/ik/joint_frames.hpp"

namespace tarsus::detail {
namespace {

constexpr std::size_t kMostTakes = 30000;
constexpr double kMostRows = 2e7;
/// Seconds.
constexpr double kShortestClip = 0.2;
/// Of the graph's size: ends that are nearer than this make a loop.
constexpr double kLoopSeam = 0.02;

bool matches_pattern(std::string_view name, std::string_view pattern) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  for (name.remove_prefix(star); star != std::string_view::npos; star = pattern.find('*')) {
    pattern.remove_prefix(star + 1);
    const std::string_view part = pattern.substr(0, pattern.find('*'));
    if (part.size() == pattern.size()) return name.ends_with(part);
    const std::size_t at = name.find(part);
    if (at == std::string_view::npos) return false;
    name.remove_prefix(at + part.size());
  }
  return false;
}

class LibraryBuilder {
 public:
  LibraryBuilder(GraphBuilder& builder, const GraphMatch& match, const std::string& place)
      : builder_(builder), graph_(builder.graph), match_(match), place_(place) {}

  State build() && {
    check_settings();
    const std::vector<GraphClip> clips = named_clips();
    choose_joints();
    for (const GraphClip& clip : clips) add_take(clip);
    if (builder_.faults.any()) return {.place = place_};
    if (std::ranges::none_of(state_.takes, [&](const State& take) { return travels(take); })) {
      fail("match",
           "none of the clips in 'match' travels, so there is nothing to match a velocity to. If "
           "some "
           "should, compress them with root motion, naming their `feet` and `root` if need be");
      return {.place = place_};
    }
    choose_mirror();
    index_takes(clips);
    if (!set_.partners.empty()) add_images(clips);
    state_.place = place_;
    return std::move(state_);
  }

 private:
  [[nodiscard]] const std::string& place_of(std::string_view key) const {
    for (const auto& [written, place] : match_.places) {
      if (written == key) return place;
    }
    return place_;
  }

  void fail(std::string_view key, const std::string& cause) const {
    builder_.faults.add(place_of(key), cause);
  }

  void check_settings() const {
    if (!match_.path.empty() && !match_.velocity.empty()) {
      fail("path", "give 'velocity' or 'path', not both");
    } else if (match_.path.empty() ? match_.velocity.size() != 2
                                   : match_.path.size() != 2 * kPathPoints) {
      fail(match_.path.empty() ? "velocity" : "path",
           R"(give two parameters as 'velocity', as in ["x", "z"], or else six as 'path')");
    }
    std::vector<std::string_view> names;
    for (const auto& [key, list] : {std::pair{"velocity", &match_.velocity},
                                    {"facing", &match_.facing},
                                    {"path", &match_.path},
                                    {"only", &match_.only},
                                    {"favour", &match_.favour}}) {
      for (const std::string& name : *list) {
        // A character may well be made to face its velocity.
        if (list != &match_.facing && std::ranges::find(names, name) != names.end())
          fail(key, "the parameter '" + name + "' is given two jobs");
        names.push_back(name);
      }
    }
    if (!match_.facing.empty() && match_.facing.size() != 2)
      fail("facing", "'facing' is two parameters, for a direction along x and z");
    if (match_.only.size() + match_.favour.size() > kMaxTags)
      fail("only", "at most 8 tags restrict or favour a search");
    const auto check = [&](std::string_view key, double value, double least, double most) {
      if (!(value >= least && value <= most))
        fail(key.substr(0, key.find('.')), "'" + std::string(key) + "' must be from " +
                                               number_text(least) + " to " + number_text(most));
    };
    check("response", match_.response, 0.01, 10);
    check("interval", match_.interval, 0, 10);
    check("seconds", match_.seconds, 0.01, 2);
    check("rate", match_.rate, 5, 240);
    const auto [position, velocity, hips, path, facing] = match_.weights;
    for (const double weight : {position, velocity, hips, facing}) check("weights", weight, 0, 100);
    check("weights.path", path, 0.01, 100);
  }

  /// For a pattern that fits nothing.
  [[nodiscard]] std::string hint(std::string_view pattern) const {
    std::vector<std::string> names;
    names.reserve(graph_.clips.size());
    for (const NamedClip& clip : graph_.clips) names.emplace_back(clip.name());
    return ". Patterns heed case and fit whole names" + suggest(pattern, names);
  }

  void leave_out(const std::string& negation, std::vector<GraphClip>& clips,
                 std::vector<bool>& by_pattern) const {
    const std::size_t before = clips.size();
    for (std::size_t i = before; i-- > 0;) {
      if (!matches_pattern(clips[i].name, std::string_view(negation).substr(1))) continue;
      clips.erase(clips.begin() + static_cast<std::ptrdiff_t>(i));
      by_pattern.erase(by_pattern.begin() + static_cast<std::ptrdiff_t>(i));
    }
    if (clips.size() == before)
      fail("match", "'" + negation + "' leaves out no clip of those before it" +
                        hint(std::string_view(negation).substr(1)));
  }

  [[nodiscard]] std::vector<GraphClip> named_clips() const {
    std::vector<GraphClip> clips;
    std::vector<bool> by_pattern;
    for (const GraphClip& entry : match_.clips) {
      if (entry.name.starts_with('!') && !clip_by_name(graph_, entry.name)) {
        leave_out(entry.name, clips, by_pattern);
        continue;
      }
      const bool is_pattern =
          entry.name.find('*') != std::string::npos && !clip_by_name(graph_, entry.name);
      const auto add = [&](std::string_view name) {
        std::size_t i = 0;
        while (i < clips.size() && !(by_pattern[i] && clips[i].name == name)) ++i;
        clips.resize(std::max(clips.size(), i + 1));
        by_pattern.resize(clips.size());
        (clips[i] = entry).name = name;
        by_pattern[i] = is_pattern;
      };
      bool is_found = !is_pattern;
      if (!is_pattern) add(entry.name);
      for (const NamedClip& named : graph_.clips) {
        if (!is_pattern || named.clip.source().is_additive() ||
            named.clip.duration() < kShortestClip || !matches_pattern(named.name(), entry.name)) {
          continue;
        }
        add(named.name());
        is_found = true;
      }
      if (!is_found)
        fail("match", "no clip's name is like '" + entry.name + "'" + hint(entry.name));
    }
    if (match_.clips.empty()) fail("match", R"('match' is "*" or a list of clips)");
    if (clips.size() > kMostTakes) fail("match", "a library has at most 30,000 clips");
    return clips;
  }

  void choose_joints() {
    const Skeleton& skeleton = graph_.archive.skeleton();
    set_.front = facing_of(builder_);
    for (const std::string& name : match_.joints)
      set_.joints.push_back(
          std::max(0, builder_.or_fault(joint_by_name(skeleton, name), place_of("joints"))));
    for (const std::vector<int>& leg : builder_.legs) {
      if (match_.joints.empty()) set_.joints.push_back(leg.front());
    }
    if (set_.joints.empty()) {
      return fail(
          "match",
          "its clips have no foot contacts, so there are no feet to match. Name them with `feet` "
          "when compressing, or give 'joints'");
    }
    if (set_.joints.size() > kMaxMatchedJoints)
      return fail("joints", "at most 8 joints are matched; choose them with 'joints'");
    const auto carries = [&](int top, int joint) {
      while (joint >= 0 && joint != top) joint = parent_of(skeleton, joint);
      return joint >= 0;
    };
    int hips = set_.joints.front();
    while (parent_of(skeleton, hips) >= 0 &&
           !std::ranges::all_of(set_.joints, [&](int joint) { return carries(hips, joint); })) {
      hips = parent_of(skeleton, hips);
    }
    set_.hips = match_.hips.empty()
                    ? hips
                    : builder_.or_fault(joint_by_name(skeleton, match_.hips), place_of("hips"));
  }

  [[nodiscard]] Node node_of(GraphClip clip, Wrap wrap) const {
    clip.tags.clear();
    Node node = build_node(builder_, {.clips = {std::move(clip)}, .wrap = wrap}, place_, false);
    // The matcher sets its speed and its way, so its strides are not warped as well.
    node.has_gait = false;
    node.is_take = true;
    return node;
  }

  void add_take(const GraphClip& clip) {
    const std::string& place = clip.place.empty() ? place_ : clip.place;
    if (clip.speed != 1 || clip.mirror || !clip.at.empty() || !clip.clips.empty())
      return builder_.faults.add(place,
                                 "a clip of a library has no 'speed', 'mirror', 'at' or 'clips'");
    Node node = node_of(clip, Wrap::kClamp);
    if (node.leaves.empty()) return;
    if (node.leaves[0].range.length < kShortestClip)
      return builder_.faults.add(place,
                                 "'" + clip.name + "' is too short to match: it needs 0.2 s");
    for (const ClipTag& tag : clip.tags) {
      if (!(tag.from <= tag.to))
        builder_.faults.add(place, "the tag '" + tag.name + "' ends before it begins");
      if (const double end = node.leaves[0].range.clip.duration(); tag.from > end) {
        builder_.faults.add(place, "the tag '" + tag.name + "' begins after '" + clip.name +
                                       "' ends, at " + number_text(end) + " s");
      }
    }
    if (clip.close.value_or(seam_of(graph_, node.leaves[0]) < kLoopSeam * graph_.size))
      node = node_of(clip, Wrap::kLoop);
    state_.takes.push_back({std::move(node)});
  }

  [[nodiscard]] bool travels(const State& take) const {
    const ClipRange& range = take.node.leaves[0].range;
    for (const double part : {0.25, 0.5, 0.75, 1.0}) {
      if (length(range.travel(0, part * range.length).position) > graph_.size / 10) return true;
    }
    return false;
  }

  void choose_mirror() {
    if (match_.mirror == false) return;
    const Result<void> made = make_mirror(graph_, state_.takes.front().node.leaves[0].range.clip);
    std::string cause = made ? "" : made.error().message();
    for (const int joint : set_.joints) {
      if (!cause.empty()) break;
      const auto partner =
          std::ranges::find(set_.joints, static_cast<int>(graph_.mirror->partner(joint)));
      set_.partners.push_back(static_cast<std::size_t>(partner - set_.joints.begin()));
      if (partner == set_.joints.end()) cause = "'joints' has one of a pair without the other";
    }
    if (cause.empty()) return;
    set_.partners.clear();
    const std::string text = "mirror images cannot be matched: " + cause;
    match_.mirror ? fail("mirror", text) : graph_.warnings.push_back(place_ + ": " + text);
  }

  [[nodiscard]] std::vector<int> parameters(const std::vector<std::string>& names) const {
    std::vector<int> found;
    found.reserve(names.size());
    for (const std::string& name : names) found.push_back(builder_.parameter(name, place_));
    return found;
  }

  [[nodiscard]] std::vector<std::uint8_t> tags_of(std::span<const GraphClip> clips,
                                                  const MotionLibrary& library) const {
    std::vector<std::string> names = match_.only;
    names.insert(names.end(), match_.favour.begin(), match_.favour.end());
    std::vector<std::uint8_t> tags(names.empty() ? 0 : library.clips.size());
    for (std::size_t bit = 0; bit < names.size(); ++bit) {
      std::size_t count = 0;
      for (std::uint32_t row = 0; row < tags.size(); ++row) {
        const std::size_t clip = library.clips[row];
        const double time =
            state_.takes[clip].node.leaves[0].range.begin + library.seconds_of({row});
        if (std::ranges::none_of(clips[clip].tags, [&](const ClipTag& tag) {
              return tag.name == names[bit] && time >= tag.from && time <= tag.to;
            })) {
          continue;
        }
        tags[row] |= static_cast<std::uint8_t>(1U << bit);
        ++count;
      }
      if (count > 0) continue;
      std::vector<std::string> known;
      for (const GraphClip& clip : match_.clips) {
        for (const ClipTag& tag : clip.tags) known.push_back(tag.name);
      }
      fail(bit < match_.only.size() ? "only" : "favour",
           "no frame of its clips has the tag '" + names[bit] + "'" + suggest(names[bit], known));
    }
    return tags;
  }

  void index_takes(std::span<const GraphClip> clips) {
    MeasuredFrames measured;
    const std::vector<float>& rows = measured.rows;
    const std::vector<int> body = posture_joints(graph_.archive.skeleton(), set_);
    std::vector<MotionLibrary::Entry> entries;
    std::vector<std::uint16_t> owners;
    for (const State& take : state_.takes) {
      const Leaf& leaf = take.node.leaves[0];
      const double frames = leaf.range.length * match_.rate;
      if (static_cast<double>(owners.size()) + frames > kMostRows)
        return fail("match", "a library has at most 20 million frames");
      const bool loops = leaf.range.wrap == Wrap::kLoop;
      const auto count = static_cast<std::uint32_t>(frames + (loops ? 0.5 : 1));
      // A jump must be worth making before the next has to be.
      const double open = frames - (end_margin(match_.seconds) + match_.seconds) * match_.rate;
      entries.push_back({static_cast<std::uint32_t>(owners.size()),
                         loops ? count : static_cast<std::uint32_t>(std::max(open, 0.0)) + 1});
      owners.resize(owners.size() + count, static_cast<std::uint16_t>(entries.size() - 1));
      measure_features(graph_, set_, leaf, match_.rate, count, body, measured);
    }
    const std::vector<std::int8_t> quantized = normalize_features(rows, match_.weights, set_);
    MotionLibrary library{.features = set_,
                          .index = FeatureIndex(quantized, set_.width()),
                          .entries = std::move(entries),
                          .clips = std::move(owners),
                          .velocity = parameters(match_.velocity),
                          .facing = parameters(match_.facing),
                          .path = parameters(match_.path),
                          .only = parameters(match_.only),
                          .favour = parameters(match_.favour),
                          .response = match_.response,
                          .interval = match_.interval,
                          .seconds = match_.seconds,
                          .rate = match_.rate};
    library.tags = tags_of(clips, library);
    std::vector<bool> named_idle;
    for (const GraphClip& clip : clips) named_idle.push_back(name_has_any(clip.name, {"idle"}));
    find_oddness(measured, named_idle, graph_.size, library);
    // Any tag may be asked for, and then its frames are not odd.
    const MatchQuery mildest{.asked = UINT8_MAX};
    library.index.set_least_penalties(
        [&](std::uint32_t row) { return mildest.oddness(library, row); });
    find_gaits(rows, graph_.size, library);
    std::vector<std::string> needed;
    library.gaps = find_gaps(graph_, library, rows, match_.only, needed);
    for (const std::string& gap : needed)
      graph_.warnings.push_back(place_ + ": the library has no motion for " + gap);
    state_.library = std::make_shared<const MotionLibrary>(std::move(library));
    state_.node = state_.takes.front().node;
    graph_.has_matching = true;
  }

  void add_images(std::span<const GraphClip> clips) {
    std::vector<State> takes;
    for (std::size_t i = 0; i < clips.size(); ++i) {
      GraphClip image = clips[i];
      image.mirror = true;
      for (Event& event : image.events) {
        const std::string other = name_on_other_side(event.name);
        const auto has_other = [&](const GraphClip& clip) {
          return std::ranges::count(clip.events, other, &Event::name) > 0;
        };
        if (std::ranges::any_of(clips, has_other)) event.name = other;
      }
      const Wrap wrap = takes.emplace_back(std::move(state_.takes[i])).node.wrap;
      takes.push_back({node_of(std::move(image), wrap)});
    }
    state_.takes = std::move(takes);
  }

  GraphBuilder& builder_;
  GraphData& graph_;
  const GraphMatch& match_;
  const std::string& place_;
  FeatureSet set_;
  State state_;
};

}  // namespace

State build_matching(GraphBuilder& builder, const GraphNode& description, const std::string& place,
                     const Layer& layer) {
  const char* cause = nullptr;
  if (!builder.graph.layers.empty() || layer.additive)
    cause = "motion matching moves the root, so it belongs in the first layer";
  if (!description.clips.empty() || !description.blend.empty() || !description.states.empty() ||
      !description.speed_by.empty() || description.wrap != Wrap::kLoop ||
      !description.root_motion) {
    cause =
        "a state with 'match' has no 'clip', 'clips', 'blend', 'state', 'speed_by', 'wrap' or "
        "'root_motion'";
  }
  if (cause == nullptr && description.match)
    return LibraryBuilder(builder, *description.match, place).build();
  builder.faults.add(place, cause != nullptr ? cause : "it has nothing to match");
  return {.place = place};
}

}  // namespace tarsus::detail
