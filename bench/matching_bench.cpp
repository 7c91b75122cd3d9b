// matching_bench LIBRARY.tarsus IDLE WALK RUN: the figures of docs/benchmarks.md. The three
// clips, each a TOML string or table, make the graph whose characters the matched ones are timed
// against.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "pipeline/play/matching_measures.hpp"
#include "play/matching/matcher.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/crowd.hpp"

namespace tarsus {
namespace {

using detail::MatchQuery;
using detail::MotionLibrary;

constexpr std::string_view kMatchedState =
    "[[state]]\nname = 'move'\nmatch = '*'\nvelocity = ['x', 'z']\n";

Graph graph_of(const std::string& toml, const Archive& archive,
               std::span<const Archive> more = {}) {
  return read_graph(std::as_bytes(std::span(toml)), "bench", archive, more).value();
}

const MotionLibrary& library_of(const Graph& graph) {
  return *detail::GraphAccess::data(graph).layers[0].states[0].library;
}

/// The least of five runs.
template <class Work>
double seconds_of(Work work) {
  double least = HUGE_VAL;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least = std::min(
        least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

/// The pose of a random frame, with the path of one that is up to a third of a second from it, or
/// of any.
std::vector<MatchQuery> queries_for(const MotionLibrary& library, bool is_nearby) {
  test::Random random;
  const auto rows = static_cast<double>(library.index.row_count());
  std::vector<MatchQuery> queries(2000);
  for (MatchQuery& query : queries) {
    const double row = random.between(0, rows - 1);
    const double other =
        is_nearby ? std::clamp(row + random.between(-1, 1) * library.rate / 3, 0.0, rows - 1)
                  : random.between(0, rows - 1);
    query.current = {static_cast<std::uint32_t>(row)};
    query.features = library.features_of(*query.current);
    std::copy_n(library.features_of({static_cast<std::uint32_t>(other)}).begin(), detail::kHipsAt,
                query.features.begin());
  }
  return queries;
}

void time_searches(const char* name, const Graph& graph, double pose_bytes) {
  const MotionLibrary& library = library_of(graph);
  std::printf("%s: %zu frames, %.0f kB of poses and %.0f kB of index", name,
              library.index.row_count() * library.sides(), pose_bytes / 1e3,
              static_cast<double>(library.index.bytes() + 3 * library.clips.size()) / 1e3);
  for (const bool is_nearby : {true, false}) {
    const std::vector<MatchQuery> queries = queries_for(library, is_nearby);
    std::uint64_t sum = 0;
    const double seconds = seconds_of([&] {
      for (const MatchQuery& query : queries)
        sum += detail::best_match(library, query, {&*query.current, 1}, detail::kNoCost).frame.row;
    });
    std::printf("; %s %.2f us (%d)", is_nearby ? "nearby" : "random",
                seconds / static_cast<double>(queries.size()) * 1e6, static_cast<int>(sum % 10));
  }
  std::puts("");
}

/// Seconds for one of a thousand characters in one update, under commands that each has of its own.
double time_crowd(const Graph& graph) {
  constexpr int kUpdates = 480;
  Crowd crowd = Crowd::create(graph).value();
  std::vector<Mat3x4> palettes(1000 * crowd.palette_size());
  const auto flat = [](Vec3d) { return std::optional(Ground{}); };
  return seconds_of([&] {
           test::Random random;
           std::vector<CharacterState> states(1000, crowd.stages().start());
           for (int update = 0; update < kUpdates; ++update) {
             for (std::size_t i = update % 240; i < states.size(); i += update == 0 ? 1 : 240) {
               const Vec3d velocity =
                   turned({0, 0, random.between(0, 2.2)}, random.between(-kPi, kPi));
               for (const auto& [name, value] :
                    {std::pair{"x", velocity.x}, {"z", velocity.z}, {"speed", length(velocity)}})
                 graph.set(states[i].graph, name, static_cast<float>(value));
             }
             crowd.update(states, {.seconds = 1.0 / 60, .ground = flat}, palettes);
           }
         }) /
         (1000 * kUpdates);
}

int run(const std::vector<std::string>& words) {
  if (words.size() != 4) {
    std::puts("usage: matching_bench LIBRARY.tarsus IDLE WALK RUN");
    return 2;
  }
  const std::string matching(kMatchedState);
  const Archive archive = Archive::open(words[0]).value();
  const auto bytes = static_cast<double>(std::filesystem::file_size(words[0]));
  std::printf("building: %.0f ms\n", seconds_of([&] { graph_of(matching, archive); }) * 1e3);
  time_searches("30 Hz", graph_of(matching, archive), bytes);
  time_searches("60 Hz", graph_of(matching + "rate = 60", archive), bytes);
  time_searches("60 Hz, ten times",
                graph_of(matching + "rate = 60", archive, std::vector(9, archive)), 10 * bytes);

  const std::string blend =
      "[parameters]\nspeed = { smoothing = 0.15 }\n[[state]]\nname = 'move'\nblend = "
      "'speed'\nclips = [" +
      words[1] + ", " + words[2] + ", " + words[3] + "]\n";
  const double matched = time_crowd(graph_of(matching + "[feet]", archive));
  const double blended = time_crowd(graph_of(blend + "[feet]", archive));
  std::printf("a character of a crowd: %.2f us matched, %.2f us blended, %.2f times\n",
              matched * 1e6, blended * 1e6, matched / blended);
  return 0;
}

}  // namespace
}  // namespace tarsus

int main(int count, char** words) try {
  return tarsus::run({words + 1, words + count});
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
