#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/fbx/steps.hpp"
#include "tarsus/scene/evaluate.hpp"

// FBX lets a node take its parent's scale after its own rotation (RrSs), or ignore it, as Maya's
// segment scale compensation does (Rrs). Under a parent whose scale is p, such a node's matrix is
//
//   T · S(1/p) · R · S(s n)
//
// where n is the scale that it does inherit. That is a plain transform unless p is uneven and R
// turns its axes; then the first two factors become a helper node. Where p comes near 0 there is no
// dividing by it, so each scaled parent is split instead, and its children hang from the part that
// has no scale.

namespace tarsus::fbx {
namespace {

/// Metres by which a node may be left off, to spare it a helper or new curves.
constexpr double kSlack = 2e-5;
/// The least that a scale may be of its most, for its inverse to be followed.
constexpr double kLeastScale = 0.01;

Vec3d inverse(Vec3d v) { return {1 / v.x, 1 / v.y, 1 / v.z}; }

/// Nodes whose scales multiply.
using Chain = std::vector<int>;

/// A clip, or null for the rest pose, and a time in it.
struct Moment {
  const SourceClip* clip = nullptr;
  double time = 0;
};

enum class Remedy : std::uint8_t { kNone, kRescale, kHelper, kSplit };

class Resolver {
 public:
  explicit Resolver(Import& import) : import_(&import), old_(&import.tree.scene) {}

  void resolve() && {
    survey_scales();
    std::vector<Remedy> remedies;
    remedies.reserve(static_cast<std::size_t>(count()));
    for (int node = 0; node < count(); ++node) remedies.push_back(remedy_for(node));
    if (std::ranges::count(remedies, Remedy::kNone) == count()) return;

    const bool splits = std::ranges::count(remedies, Remedy::kSplit) > 0;
    for (const SourceClip& clip : old_->clips) {
      clips_.push_back(clip);
      clips_.back().joints.clear();
    }
    for (int node = 0; node < count(); ++node) {
      if (splits)
        add_split(node);
      else
        add_divided(node, remedies[node]);
    }
    for (SourceSkin& skin : old_->skins) {
      for (int& joint : skin.joints) joint = whole_[joint];
    }
    for (SourceMesh& mesh : old_->meshes) mesh.joint = whole_[mesh.joint];
    old_->joints = std::move(joints_);
    old_->clips = std::move(clips_);
    import_->tree.is_object = std::move(is_object_);
  }

 private:
  using Local = FunctionRef<Transformd(Moment)>;

  [[nodiscard]] int count() const { return static_cast<int>(import_->nodes.size()); }
  [[nodiscard]] int parent_of(int node) const { return old_->joints[node].parent; }
  [[nodiscard]] bool is_plain(int node) const {
    return parent_of(node) < 0 || import_->nodes[node]->inherit_mode == UFBX_INHERIT_MODE_NORMAL;
  }

  /// The node that a node which is not plain takes its scale from, or -1.
  [[nodiscard]] int donor_of(int node) const {
    const ufbx_node* const donor = import_->nodes[node]->inherit_scale_node;
    return is_plain(node) || donor == nullptr ? -1 : import_->indices[donor->typed_id];
  }

  [[nodiscard]] Transformd local_at(int node, Moment at) const {
    const Transformd& rest = old_->joints[node].rest;
    return at.clip == nullptr ? rest : evaluate(at.clip->joints[node], rest, at.time);
  }

  [[nodiscard]] Vec3d scale_at(const Chain& chain, Moment at) const {
    Vec3d product{1, 1, 1};
    for (const int node : chain) {
      const bool moves = at.clip != nullptr && at.clip->joints[node].scale;
      product = product * (moves ? evaluate_vector(*at.clip->joints[node].scale, at.time)
                                 : old_->joints[node].rest.scale);
    }
    import_->follower.spend(static_cast<double>(chain.size()) / 16);
    return product;
  }

  /// The knots of the chain's scales and, unless it is -1, of the node's own curves.
  [[nodiscard]] std::vector<dcc::Knot> knots_in(const SourceClip& clip, const Chain& chain,
                                                int node) const {
    std::vector<const std::optional<Curve>*> curves;
    for (const int link : chain) curves.push_back(&clip.joints[link].scale);
    if (node >= 0)
      curves.insert(curves.end(), {&clip.joints[node].translation, &clip.joints[node].rotation,
                                   &clip.joints[node].scale});
    return dcc::knots_of(curves);
  }

  /// Visits the rest pose, each knot, and half-way to the next.
  void for_each_moment(const Chain& chain, int node, FunctionRef<void(Moment)> visit) const {
    visit({});
    for (const SourceClip& clip : old_->clips) {
      const std::vector<dcc::Knot> knots = knots_in(clip, chain, node);
      if (!import_->follower.spend(static_cast<double>(knots.size() + chain.size()) / 4)) return;
      for (std::size_t i = 0; i < knots.size(); ++i) {
        visit({&clip, knots[i].time});
        if (i > 0) visit({&clip, (knots[i - 1].time + knots[i].time) / 2});
      }
    }
  }

  void survey_scales() {
    // Exporters leave a few 32-bit roundings in a scale of 1.
    constexpr double kRounding = 2e-6;
    for (int node = 0; node < count(); ++node) {
      bool is_one = true;
      bool is_even = true;
      const Chain own{node};
      for_each_moment(own, -1, [&](Moment at) {
        const Vec3d s = scale_at(own, at);
        is_one = is_one && length(s - Vec3d{1, 1, 1}) <= kRounding;
        is_even = is_even && length(s - Vec3d{s.x, s.x, s.x}) <= kRounding * std::abs(s.x);
      });
      is_even_.push_back(is_even);
      Chain chain = donor_of(node) < 0 ? Chain{} : chains_[donor_of(node)];
      if (!is_one) chain.push_back(node);
      if (!import_->follower.spend(static_cast<double>(chain.size()))) chain.clear();
      chains_.push_back(std::move(chain));
    }
  }

  /// The p and the n of a node that is not plain, less the even scales that cancel.
  [[nodiscard]] std::pair<Chain, Chain> reduced_chains(int node) const {
    Chain p = chains_[parent_of(node)];
    Chain n = donor_of(node) < 0 ? Chain{} : chains_[donor_of(node)];
    const Chain all = p;
    std::erase_if(p,
                  [&](int link) { return is_even_[link] && std::ranges::binary_search(n, link); });
    std::erase_if(
        n, [&](int link) { return is_even_[link] && std::ranges::binary_search(all, link); });
    return {std::move(p), std::move(n)};
  }

  /// S(1/p) in the axes of a rotation.
  static Mat3d unscaling(Vec3d p, Quatd rotation) {
    const Mat3d turn = to_matrix(rotation);
    const Vec3d by = inverse(p);
    return transposed(turn) *
           Mat3d::from_columns(turn.column(0) * by, turn.column(1) * by, turn.column(2) * by);
  }

  static Vec3d diagonal_of(const Mat3d& m) { return {m(0, 0), m(1, 1), m(2, 2)}; }

  [[nodiscard]] Remedy remedy_for(int node) const {
    if (is_plain(node)) return Remedy::kNone;
    const std::pair<Chain, Chain> chains = reduced_chains(node);
    if (chains.first.empty() && chains.second.empty()) return Remedy::kNone;
    const double slack = kSlack / import_->tolerances[node].reach;
    Vec3d low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    Vec3d high = -low;
    bool shears = false;
    bool differs = false;
    for_each_moment(chains.first, node, [&](Moment at) {
      const Vec3d p = scale_at(chains.first, at);
      for (std::size_t i = 0; i < 3; ++i) {
        low[i] = std::min(low[i], p[i]);
        high[i] = std::max(high[i], p[i]);
      }
      const Mat3d m = unscaling(p, local_at(node, at).rotation);
      shears =
          shears || length(Vec3d{m(0, 1), m(0, 2), m(1, 2)}) > slack * length(diagonal_of(m)) / 2;
      differs =
          differs || length(diagonal_of(m) * scale_at(chains.second, at) - Vec3d{1, 1, 1}) > slack;
    });
    for (std::size_t i = 0; i < 3; ++i) {
      if (!(low[i] > kLeastScale * high[i] && low[i] > 0) &&
          !(high[i] < kLeastScale * low[i] && high[i] < 0))
        return Remedy::kSplit;
    }
    if (shears) return Remedy::kHelper;
    return differs ? Remedy::kRescale : Remedy::kNone;
  }

  /// Which of a new node's curves are those of the old, are absent, or follow a function.
  enum class From : std::uint8_t { kNone, kOld, kFunction };

  /// Adds a node that stands for `node` or a part of it, and returns its index.
  int add(int node, const std::string& suffix, int parent, const Chain& chain,
          std::array<From, 3> sources, Local local) {
    joints_.push_back({old_->joints[node].name + suffix, parent, local({})});
    is_object_.push_back(suffix.empty() && import_->tree.is_object[node]);
    const dcc::Tolerance& tolerance = import_->tolerances[node];
    for (std::size_t i = 0; i < clips_.size(); ++i) {
      const SourceClip& clip = old_->clips[i];
      JointCurves& curves = clips_[i].joints.emplace_back();
      if (sources[0] == From::kOld) curves.translation = clip.joints[node].translation;
      if (sources[1] == From::kOld) curves.rotation = clip.joints[node].rotation;
      if (sources[2] == From::kOld) curves.scale = clip.joints[node].scale;
      const auto follow = [&](Vec3d Transformd::* part, double allowed) {
        const auto at = [&](double time) { return dcc::numbers_of(local({&clip, time}).*part); };
        return import_->follower.follow(3, knots_in(clip, chain, node), at, allowed);
      };
      if (sources[0] == From::kFunction)
        curves.translation = follow(&Transformd::translation, tolerance.translation);
      if (sources[2] == From::kFunction)
        curves.scale = follow(
            &Transformd::scale,
            tolerance.rotation * std::max(length(joints_.back().rest.scale) / 2, kLeastScale));
    }
    return static_cast<int>(joints_.size() - 1);
  }

  int add_unchanged(int node, int parent) {
    return add(node, "", parent, {}, {From::kOld, From::kOld, From::kOld},
               [&](Moment at) { return local_at(node, at); });
  }

  void add_divided(int node, Remedy remedy) {
    int parent = parent_of(node) < 0 ? -1 : whole_[parent_of(node)];
    if (remedy == Remedy::kNone) return whole_.push_back(add_unchanged(node, parent));
    const std::pair<Chain, Chain> chains = reduced_chains(node);
    const Chain& p = chains.first;
    const bool has_helper = remedy == Remedy::kHelper;
    if (has_helper) {
      parent = add(
          node, ".unscale", parent, p, {From::kOld, From::kNone, From::kFunction}, [&](Moment at) {
            return Transformd{local_at(node, at).translation, {}, inverse(scale_at(p, at))};
          });
    }
    Chain both = p;
    both.insert(both.end(), chains.second.begin(), chains.second.end());
    whole_.push_back(
        add(node, "", parent, both,
            {has_helper ? From::kNone : From::kOld, From::kOld, From::kFunction}, [&](Moment at) {
              Transformd local = local_at(node, at);
              local.scale = local.scale * scale_at(chains.second, at);
              if (has_helper) return Transformd{{}, local.rotation, local.scale};
              local.scale = local.scale * diagonal_of(unscaling(scale_at(p, at), local.rotation));
              return local;
            }));
  }

  void add_split(int node) {
    const int above = parent_of(node);
    const Chain p = is_plain(node) ? Chain{} : chains_[above];
    const Chain& own = chains_[node];
    const int parent = above < 0 ? -1 : (is_plain(node) ? whole_ : unscaled_)[above];
    const auto placed = [&](Moment at) {
      const Transformd local = local_at(node, at);
      return Transformd{local.translation * scale_at(p, at), local.rotation};
    };
    const From moved = p.empty() ? From::kOld : From::kFunction;
    const auto hangs_unscaled = [&](const ufbx_node* child) {
      return !is_plain(import_->indices[child->typed_id]);
    };
    if (!own.empty() && std::ranges::any_of(import_->nodes[node]->children, hangs_unscaled)) {
      unscaled_.push_back(
          add(node, ".unscaled", parent, p, {moved, From::kOld, From::kNone}, placed));
      whole_.push_back(add(node, "", unscaled_.back(), own,
                           {From::kNone, From::kNone, From::kFunction},
                           [&](Moment at) { return Transformd{.scale = scale_at(own, at)}; }));
      return;
    }
    Chain both = p;
    both.insert(both.end(), own.begin(), own.end());
    whole_.push_back(add(node, "", parent, both,
                         {moved, From::kOld, own.empty() ? From::kNone : From::kFunction},
                         [&](Moment at) {
                           Transformd local = placed(at);
                           local.scale = scale_at(own, at);
                           return local;
                         }));
    unscaled_.push_back(whole_.back());
  }

  Import* import_;
  Scene* old_;
  /// For each old node: the nodes whose scales make its own, in order and without those of 1; and
  /// whether its scale is always the same along each axis.
  std::vector<Chain> chains_;
  std::vector<bool> is_even_;
  /// For each old node, the new one that has its matrix, and the one that has that without scale.
  std::vector<int> whole_;
  std::vector<int> unscaled_;
  std::vector<SourceJoint> joints_;
  std::vector<bool> is_object_;
  std::vector<SourceClip> clips_;
};

}  // namespace

Result<void> resolve_inheritance(Import& import) {
  Resolver(import).resolve();
  return import.follower.result();
}

}  // namespace tarsus::fbx
