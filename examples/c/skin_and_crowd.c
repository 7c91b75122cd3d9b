// The C API: samples float tracks and skins a mesh; or plays a crowd whose hands reach with IK.
//   example_c_skin_and_crowd skin FIGURE.tarsus       as examples/poses/figure.cpp writes it
//   example_c_skin_and_crowd crowd MANNEQUIN.tarsus   as examples/characters/make_mannequin.cpp
//   does

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tarsus/c/tarsus.h>

static bool skin(const tarsus_archive* archive, tarsus_error* error) {
  // Once for each mesh.
  tarsus_skinner* skinner = tarsus_skinner_create(archive, 0, NULL, error);
  if (!skinner) return false;
  const tarsus_mesh* mesh = tarsus_archive_mesh(archive, 0);
  const int32_t palette_size = tarsus_archive_skin(archive, mesh->skin)->palette_size;

  const int32_t clip = tarsus_archive_find_clip(archive, "raise");
  const int32_t joints = tarsus_archive_joint_count(archive);
  const int32_t track_count = tarsus_archive_track_count(archive, clip);
  const int32_t targets = mesh->morph_target_count;
  tarsus_pose* pose = tarsus_pose_create(archive);
  float* matrices = malloc(sizeof(float[16]) * joints);
  float* palette = malloc(sizeof(float[16]) * palette_size);
  float* tracks = malloc(sizeof(float) * track_count);
  float* weights = malloc(sizeof(float) * targets);
  float* positions = malloc(sizeof(float[3]) * mesh->vertex_count);
  const tarsus_vertex_buffers out = {.positions = positions, .vertex_count = mesh->vertex_count};

  // Every frame.
  const double time = 0.5;
  const bool done = tarsus_pose_sample(pose, clip, time, error) &&
                    tarsus_pose_to_model_space(pose, matrices, joints, error) &&
                    tarsus_archive_skinning_matrices(archive, mesh->skin, matrices, joints, palette,
                                                     palette_size, error) &&
                    tarsus_archive_sample_tracks(archive, clip, time, tracks, track_count, error) &&
                    tarsus_archive_find_morph_weights(archive, 0, clip, tracks, track_count,
                                                      weights, targets, error) &&
                    tarsus_skinner_set_morph_weights(skinner, weights, targets, error) &&
                    tarsus_skinner_skin(skinner, palette, palette_size, &out, error);

  // The cuff is 0.5 m along an arm that is raised by 45 degrees, with half of a puff of 0.05 m.
  for (int32_t track = 0; done && track < track_count; ++track)
    printf("%s: %.2f\n", tarsus_archive_track_name(archive, clip, track), tracks[track]);
  for (int32_t vertex = 0; done && vertex < mesh->vertex_count; ++vertex) {
    const float* position = positions + (ptrdiff_t)3 * vertex;
    printf("%s %d: %.3f %.3f %.3f\n", mesh->name, vertex, position[0], position[1], position[2]);
  }
  free(positions);
  free(weights);
  free(tracks);
  free(palette);
  free(matrices);
  tarsus_pose_destroy(pose);
  tarsus_skinner_destroy(skinner);
  return done;
}

typedef struct Reaching {
  tarsus_limb arm;
  float miss;
} Reaching;

static void hold_out_hand(void* user, int32_t instance, tarsus_pose* pose) {
  Reaching* hands = user;
  const tarsus_limb_goal goal = {.target = {0.3F, 1.3F, 0.3F}};
  tarsus_pose_solve_two_bone(pose, &hands->arm, &goal, 1, instance == 0 ? &hands->miss : NULL,
                             NULL);
}

static bool play_crowd(const tarsus_archive* archive, tarsus_error* error) {
  tarsus_graph* graph = tarsus_graph_from_toml(archive, "[[state]]\nclip = 'walk'", error);
  if (!graph) return false;

  // From 20 m on, instances are posed at every fourth update, and their toes rest.
  const char* toes[] = {"toe.L", "toe.R"};
  const tarsus_crowd_level distant = {
      .distance = 20, .resting = toes, .resting_count = 2, .interval = 4};
  const tarsus_crowd_options options = {.levels = &distant, .level_count = 1};
  tarsus_crowd* crowd = tarsus_crowd_create(graph, &options, error);
  tarsus_graph_destroy(graph);
  if (!crowd) return false;

  bool done = true;
  for (int i = 0; done && i < 100; ++i) {
    const tarsus_placement root = {.position = {i, 0, 0}};
    done = tarsus_crowd_add(crowd, &root, error);
  }

  Reaching hands = {.arm = {.start = tarsus_archive_find_joint(archive, "arm.L"),
                            .middle = tarsus_archive_find_joint(archive, "forearm.L"),
                            .end = tarsus_archive_find_joint(archive, "hand.L")},
                    .miss = -1};
  const tarsus_crowd_frame frame = {.seconds = 1.0 / 60, .on_pose = hold_out_hand, .user = &hands};
  for (int i = 0; done && i < 60; ++i) done = tarsus_crowd_update(crowd, &frame, error);

  // A renderer would upload tarsus_crowd_palettes(crowd), and place each instance at its root.
  tarsus_placement last;
  done = done && tarsus_crowd_root(crowd, 99, &last, error);
  if (done) {
    printf("%d matrices; the farthest walked %.2f m; the first hand misses by %.3f m\n",
           tarsus_crowd_instance_count(crowd) * tarsus_crowd_palette_size(crowd), last.position[2],
           hands.miss);
  }
  tarsus_crowd_destroy(crowd);
  return done;
}

int main(int argc, char** argv) {
  tarsus_error error = {0, "usage: example_c_skin_and_crowd skin|crowd FILE.tarsus"};
  tarsus_archive* archive = argc == 3 ? tarsus_archive_open(argv[2], &error) : NULL;
  bool done = false;
  if (archive && strcmp(argv[1], "skin") == 0) done = skin(archive, &error);
  if (archive && strcmp(argv[1], "crowd") == 0) done = play_crowd(archive, &error);
  tarsus_archive_destroy(archive);
  if (!done) puts(error.message);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
