#include "tarsus/anim/skin.hpp"

#include <numeric>

#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/pose.hpp"

namespace tarsus {

Skin Skin::from_rest_pose(const Skeleton& skeleton) {
  Skin skin{"", std::vector<int>(skeleton.joint_count()),
            std::vector<Mat4>(skeleton.joint_count())};
  std::iota(skin.joints.begin(), skin.joints.end(), 0);
  to_model_space(skeleton, Pose(skeleton), skin.inverse_binds);
  for (Mat4& matrix : skin.inverse_binds) {
    matrix = cast<float>(affine_inverse(cast<double>(matrix)).value_or(Mat4d{}));
  }
  return skin;
}

}  // namespace tarsus
