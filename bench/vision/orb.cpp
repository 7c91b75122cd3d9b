#include "orb.hpp"

// The linters read every file, also where OpenCV is not installed.
#if __has_include(<opencv2/calib3d.hpp>)

#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>

namespace tarsus::test {

std::function<void(const Grey&)> orb_finder(const Grey& picture) {
  cv::setNumThreads(1);
  const cv::Ptr<cv::ORB> orb = cv::ORB::create(1000);
  const auto describe = [orb](const Grey& image) {
    std::pair<std::vector<cv::KeyPoint>, cv::Mat> features;
    orb->detectAndCompute(cv::Mat(image.pixels).reshape(1, image.height), cv::noArray(),
                          features.first, features.second);
    return features;
  };
  return [describe, known = describe(picture)](const Grey& frame) {
    const auto [points, descriptors] = describe(frame);
    std::vector<std::vector<cv::DMatch>> pairs;
    cv::BFMatcher(cv::NORM_HAMMING).knnMatch(known.second, descriptors, pairs, 2);
    std::vector<cv::Point2f> from;
    std::vector<cv::Point2f> to;
    for (const auto& pair : pairs) {
      if (pair.size() < 2 || pair[0].distance >= 0.8F * pair[1].distance) continue;
      from.push_back(known.first[pair[0].queryIdx].pt);
      to.push_back(points[pair[0].trainIdx].pt);
    }
    if (from.size() >= 4) cv::findHomography(from, to, cv::RANSAC, 3);
  };
}

}  // namespace tarsus::test

#endif
