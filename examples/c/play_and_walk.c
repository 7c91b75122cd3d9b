// The C API: prints where each joint is after half a second of a clip, then walks a hexapod.
//   example_c FILE.tarsus CLIP

#include <stdio.h>
#include <stdlib.h>
#include <tarsus/c/tarsus.h>

static bool play(const char* path, const char* clip, tarsus_error* error) {
  tarsus_archive* archive = tarsus_archive_open(path, error);
  if (!archive) return false;

  // Once for each character.
  const int32_t joints = tarsus_archive_joint_count(archive);
  tarsus_pose* pose = tarsus_pose_create(archive);
  float* matrices = malloc(sizeof(float[16]) * joints);

  // Every frame.
  const bool done = tarsus_pose_sample(pose, tarsus_archive_find_clip(archive, clip), 0.5, error) &&
                    tarsus_pose_to_model_space(pose, matrices, joints, error);

  for (int32_t joint = 0; done && joint < joints; ++joint) {
    const float* place = matrices + 16 * joint + 12;
    printf("%s: %.3f %.3f %.3f\n", tarsus_archive_joint_name(archive, joint), place[0], place[1],
           place[2]);
  }
  free(matrices);
  tarsus_pose_destroy(pose);
  tarsus_archive_destroy(archive);
  return done;
}

static bool walk(tarsus_error* error) {
  tarsus_robot* robot = tarsus_robot_from_preset("hexapod", error);
  const tarsus_walker_options options = {.gait = "tripod"};
  tarsus_walker* walker = robot ? tarsus_walker_create(robot, &options, error) : NULL;
  tarsus_robot_destroy(robot);
  if (!walker) return false;

  const tarsus_walk_command command = {.forward = 0.1};
  const tarsus_walk_state* state = NULL;
  for (int tick = 0; tick < 500; ++tick) state = tarsus_walker_tick(walker, &command, 0.02);

  // All its digits are the same on every machine.
  printf("walked %.1f m; the first joint is at %.17g\n", state->distance, state->angles[0]);
  tarsus_walker_destroy(walker);
  return true;
}

int main(int argc, char** argv) {
  tarsus_error error = {0, "usage: example_c FILE.tarsus CLIP"};
  if (argc == 3 && play(argv[1], argv[2], &error) && walk(&error)) return EXIT_SUCCESS;
  puts(error.message);
  return EXIT_FAILURE;
}
