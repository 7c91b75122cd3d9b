#include "sampling.hpp"

#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::python {
namespace {

/// `pose` writes the locals at a time, and `place` their matrices.
template <class Number, class PoseAt, class Place>
void fill(const Doubles& times, const Room<Number>& out, PoseAt pose, Place place) {
  const std::size_t joints = out.shape(1);
  const auto form = static_cast<Form>(out.shape(2));
  std::vector<TransformT<Number>> locals(joints);
  std::vector<Mat4T<Number>> model(joints);
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    const std::size_t first = frame * joints;
    pose(times.data()[frame], locals);
    if (form == Form::kLocal) {
      std::ranges::copy(locals, items_of<TransformT<Number>>(out).subspan(first).begin());
    } else if (form == Form::kMatrix) {
      place(locals, items_of<Mat4T<Number>>(out).subspan(first, joints));
    } else {
      place(locals, std::span(model));
      for (std::size_t joint = 0; joint < joints; ++joint)
        items_of<Vec3T<Number>>(out)[first + joint] = model[joint].column(3);
    }
  }
}

}  // namespace

void sample_scene(const Scene& scene, std::size_t clip, const Doubles& times,
                  const Room<double>& out) {
  if (static_cast<Form>(out.shape(2)) == Form::kPosition) {
    evaluate_positions(scene, scene.clips.at(clip), items_of<const double>(times),
                       items_of<Vec3d>(out));
    return;
  }
  fill(
      times, out,
      [&](double time, auto& locals) { evaluate(scene, scene.clips.at(clip), time, locals); },
      [&](const auto& locals, auto model) { to_model_space(scene, locals, model); });
}

void sample_archive(const Archive& archive, std::size_t clip, const Doubles& times,
                    const Room<float>& out) {
  Pose pose(archive.skeleton());
  Pose scratch(archive.skeleton());
  const bool wants_locals = static_cast<Form>(out.shape(2)) == Form::kLocal;
  const auto pose_at = [&](double time, std::vector<Transform>& locals) {
    sample_on_rest(archive.clips()[clip], time, scratch, pose);
    for (std::size_t joint = 0; wants_locals && joint < locals.size(); ++joint)
      locals[joint] = pose.get(joint);
  };
  fill(times, out, pose_at, [&](const auto& /*locals*/, auto model) {
    to_model_space(archive.skeleton(), pose, model);
  });
}

nb::tuple describe_clip(std::string_view name, double duration, std::span<const Event> events,
                        std::span<const Contact> contacts) {
  nb::list event_list;
  for (const Event& event : events)
    event_list.append(nb::make_tuple(event.time, to_text(event.name)));
  nb::list contact_list;
  for (const auto& [joint, begin, end] : contacts)
    contact_list.append(nb::make_tuple(joint, begin, end));
  return nb::make_tuple(to_text(name), duration, event_list, contact_list);
}

}  // namespace tarsus::python
