// The runtime and the legs, for C99 and for whatever can call it. It gives the same bits as the
// C++.
//
// Units are metres, seconds and radians. Quaternions are x, y, z, w. A matrix is 16 floats,
// column-major. Text is UTF-8, and a name is valid while the handle that gave it is.
//
// A function that can fail returns null or false, changes nothing, and fills in `error` unless that
// is null. Indices and counts are checked. Other pointers must not be null unless that is said.
// Handles keep what they were made from alive, so they may be destroyed in any order; destroying
// null does nothing. Any threads may use one handle at once through `const` pointers.
//
// Nothing throws. Only these allocate: making a handle, failing, and what says that it does.
//
// The structs that you hold keep their size in every version. Those that a handle holds for you may
// gain fields at their end.

#ifndef TARSUS_C_TARSUS_H
#define TARSUS_C_TARSUS_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(tarsus_c_EXPORTS)
#define TARSUS_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TARSUS_API __attribute__((visibility("default")))
#else
#define TARSUS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The library's version, as in "0.1.0".
TARSUS_API const char* tarsus_version(void);

enum {
  TARSUS_ERROR_IO = 1,
  TARSUS_ERROR_BAD_INPUT,
  TARSUS_ERROR_UNSUPPORTED,
  TARSUS_ERROR_LIMIT,
  TARSUS_ERROR_INVALID_ARGUMENT,
  TARSUS_ERROR_NO_SOLUTION,
};

typedef struct tarsus_error {
  /// One of TARSUS_ERROR_*.
  int32_t code;
  /// What, where, and what to try. One that is too long is cut between two characters.
  char message[1020];
} tarsus_error;

// Archives

/// A .tarsus file. Joints and clips are numbered from 0, in the order of their source.
typedef struct tarsus_archive tarsus_archive;

/// Reads a file and checks every byte.
TARSUS_API tarsus_archive* tarsus_archive_open(const char* path, tarsus_error* error);
/// The same from a copy of the bytes.
TARSUS_API tarsus_archive* tarsus_archive_from_bytes(const void* bytes, size_t size,
                                                     tarsus_error* error);
/// The same from the bytes where they lie, as in flash. They must outlive all that is made of them,
/// unchanged.
TARSUS_API tarsus_archive* tarsus_archive_view(const void* bytes, size_t size, tarsus_error* error);
TARSUS_API void tarsus_archive_destroy(tarsus_archive* archive);

/// At most 8,192.
TARSUS_API int32_t tarsus_archive_joint_count(const tarsus_archive* archive);
/// Null if there is no such joint.
TARSUS_API const char* tarsus_archive_joint_name(const tarsus_archive* archive, int32_t joint);
/// A parent may come after its child. -1 for a root, and if there is no such joint.
TARSUS_API int32_t tarsus_archive_joint_parent(const tarsus_archive* archive, int32_t joint);
/// -1 if no joint has exactly this name.
TARSUS_API int32_t tarsus_archive_find_joint(const tarsus_archive* archive, const char* name);

/// May be 0.
TARSUS_API int32_t tarsus_archive_clip_count(const tarsus_archive* archive);
/// Null if there is no such clip.
TARSUS_API const char* tarsus_archive_clip_name(const tarsus_archive* archive, int32_t clip);
/// 0 if there is no such clip.
TARSUS_API double tarsus_archive_clip_duration(const tarsus_archive* archive, int32_t clip);
/// Whether its poses are differences, for tarsus_pose_add. False if there is no such clip.
TARSUS_API bool tarsus_archive_clip_is_additive(const tarsus_archive* archive, int32_t clip);
/// -1 if no clip has exactly this name.
TARSUS_API int32_t tarsus_archive_find_clip(const tarsus_archive* archive, const char* name);

// Poses

/// Scales, then rotates, then translates.
typedef struct tarsus_transform {
  float translation[3];
  float rotation[4];
  float scale[3];
} tarsus_transform;

/// Each joint's transform relative to its parent. The poses of one call must be of one archive.
typedef struct tarsus_pose tarsus_pose;

/// The archive's rest pose.
TARSUS_API tarsus_pose* tarsus_pose_create(const tarsus_archive* archive);
TARSUS_API void tarsus_pose_destroy(tarsus_pose* pose);

/// Becomes the clip's pose at `time`, which is clamped to it. Any order of times costs the same.
TARSUS_API bool tarsus_pose_sample(tarsus_pose* pose, int32_t clip, double time,
                                   tarsus_error* error);
/// The same without the root's path, for a figure that the caller moves.
TARSUS_API bool tarsus_pose_sample_in_place(tarsus_pose* pose, int32_t clip, double time,
                                            tarsus_error* error);
/// Moves `weight` of the way to `other`. Here and below, the weight must be finite.
TARSUS_API bool tarsus_pose_blend(tarsus_pose* pose, const tarsus_pose* other, float weight,
                                  tarsus_error* error);
/// Puts a pose of an additive clip on top.
TARSUS_API bool tarsus_pose_add(tarsus_pose* pose, const tarsus_pose* additive, float weight,
                                tarsus_error* error);
/// Writes a transform for each joint, as an engine with a skeleton of its own wants them.
TARSUS_API bool tarsus_pose_to_locals(const tarsus_pose* pose, tarsus_transform* locals,
                                      int32_t joint_count, tarsus_error* error);
/// Writes a matrix for each joint, in model space.
TARSUS_API bool tarsus_pose_to_model_space(const tarsus_pose* pose, float* matrices,
                                           int32_t joint_count, tarsus_error* error);

// Characters

/// State machines, blend spaces and layers, shared by any number of characters.
typedef struct tarsus_graph tarsus_graph;

/// From the TOML of docs/graphs.md. An error has a line for each fault.
TARSUS_API tarsus_graph* tarsus_graph_from_toml(const tarsus_archive* archive, const char* toml,
                                                tarsus_error* error);
TARSUS_API void tarsus_graph_destroy(tarsus_graph* graph);

/// Where an upright figure stands in a world with y up, and its turn about y.
typedef struct tarsus_placement {
  double position[3];
  double heading;
} tarsus_placement;

/// What a character asks of the world, and tells it. Either function may be null.
typedef struct tarsus_world {
  /// Writes the height of the ground above or below `point` and its unit normal, which is up
  /// unless changed; or returns false where there is none.
  bool (*ground)(void* user, const double point[3], double* height, double normal[3]);
  void (*on_event)(void* user, const char* name);
  void* user;
} tarsus_world;

/// One figure on a graph, with planted feet and a look if the graph has them.
typedef struct tarsus_character tarsus_character;

/// At the origin, with each layer in its first state.
TARSUS_API tarsus_character* tarsus_character_create(const tarsus_graph* graph);
TARSUS_API void tarsus_character_destroy(tarsus_character* character);

/// Sets a parameter of the graph; true is 1, and NaN is ignored. Fails if there is none of this
/// name.
TARSUS_API bool tarsus_character_set(tarsus_character* character, const char* parameter,
                                     float value, tarsus_error* error);
/// A point of the world to follow with the head, or null to look ahead again.
TARSUS_API void tarsus_character_look_at(tarsus_character* character, const double target[3]);
/// Advances the graph and computes the pose. `world` may be null.
TARSUS_API void tarsus_character_update(tarsus_character* character, double seconds,
                                        const tarsus_world* world);
/// The pose after the last update. It is valid while the character is, and is not to be destroyed.
TARSUS_API const tarsus_pose* tarsus_character_pose(const tarsus_character* character);
/// Writes where root motion has carried the figure.
TARSUS_API void tarsus_character_root(const tarsus_character* character, tarsus_placement* root);
/// Places or steers the figure. Fails on a number that is not finite.
TARSUS_API bool tarsus_character_set_root(tarsus_character* character, const tarsus_placement* root,
                                          tarsus_error* error);
/// Returns the size of all that changes in a character, and writes it if `capacity` is that much.
TARSUS_API size_t tarsus_character_save(const tarsus_character* character, void* bytes,
                                        size_t capacity);
/// The next update goes on from saved bytes, which may come from a network. They are for the same
/// graph in the same version of Tarsus.
TARSUS_API bool tarsus_character_restore(tarsus_character* character, const void* bytes,
                                         size_t size, tarsus_error* error);

// Robots. Their space is URDF's: x is forward, y left, z up, and the ground is at z = 0.

/// A body or a link in the world.
typedef struct tarsus_frame {
  double position[3];
  double rotation[4];
} tarsus_frame;

/// A machine with legs. "Angles" are a number for each of its joints, and "feet" three for each
/// leg.
typedef struct tarsus_robot tarsus_robot;

/// "hexapod", "quadruped" or "octopod".
TARSUS_API tarsus_robot* tarsus_robot_from_preset(const char* name, tarsus_error* error);
/// From the TOML of docs/robots.md, with any gaits that it defines.
TARSUS_API tarsus_robot* tarsus_robot_from_toml(const char* toml, tarsus_error* error);
TARSUS_API void tarsus_robot_destroy(tarsus_robot* robot);

/// Joints are those that are driven; links are all the rigid parts, the body first.
TARSUS_API int32_t tarsus_robot_joint_count(const tarsus_robot* robot);
TARSUS_API int32_t tarsus_robot_leg_count(const tarsus_robot* robot);
TARSUS_API int32_t tarsus_robot_link_count(const tarsus_robot* robot);
/// Each is null if there is none of that number.
TARSUS_API const char* tarsus_robot_joint_name(const tarsus_robot* robot, int32_t joint);
TARSUS_API const char* tarsus_robot_leg_name(const tarsus_robot* robot, int32_t leg);
TARSUS_API const char* tarsus_robot_link_name(const tarsus_robot* robot, int32_t link);

/// Writes the least and the greatest angle, which are infinite where there is no limit.
TARSUS_API bool tarsus_robot_joint_range(const tarsus_robot* robot, int32_t joint, double* lower,
                                         double* upper, tarsus_error* error);

/// Writes its body and its feet as it stands: a goal to start from. Fails if it cannot stand.
TARSUS_API bool tarsus_robot_stance(const tarsus_robot* robot, tarsus_frame* body, double* feet,
                                    int32_t leg_count, tarsus_error* error);

/// Working memory for the kinematics of one robot.
typedef struct tarsus_pose_solver tarsus_pose_solver;

/// Each thread needs its own.
TARSUS_API tarsus_pose_solver* tarsus_pose_solver_create(const tarsus_robot* robot);
TARSUS_API void tarsus_pose_solver_destroy(tarsus_pose_solver* solver);

/// It belongs to its solver, and each solve refills it.
typedef struct tarsus_pose_solution {
  /// What to send to the joints. Null if the pose has no solution.
  const double* angles;
  /// For each leg, whether it bears weight. Null likewise.
  const bool* planted;
  /// "ok", "ok-air", or why there is no solution, as in docs/robots-reference.md.
  const char* outcome;
  /// How far the centre of mass is inside the planted feet.
  double margin;
} tarsus_pose_solution;

/// Finds the angles that put the body and the feet at these places in the world. A leg that is too
/// short stretches toward its place, if the others can hold the robot up. A pose without a solution
/// is an answer: only bad arguments fail.
TARSUS_API const tarsus_pose_solution* tarsus_pose_solver_solve(tarsus_pose_solver* solver,
                                                                const tarsus_frame* body,
                                                                const double* feet,
                                                                int32_t leg_count,
                                                                tarsus_error* error);
/// What went wrong in the last solve, or fell short, and a move that would help; otherwise "".
/// Allocates. The text is valid until this is next called.
TARSUS_API const char* tarsus_pose_solver_explain(tarsus_pose_solver* solver);
/// Forward kinematics: writes each link's frame in the world.
TARSUS_API bool tarsus_pose_solver_place_links(tarsus_pose_solver* solver, const tarsus_frame* body,
                                               const double* angles, int32_t joint_count,
                                               tarsus_frame* links, int32_t link_count,
                                               tarsus_error* error);

/// What the robot should be doing now; it may change by any amount at any tick. All zeros is:
/// stand.
typedef struct tarsus_walk_command {
  /// Metres a second, ahead and to the left; radians a second, to the left.
  double forward;
  double sideways;
  double turn;
  /// Of the body above the ground, if `has_height`. Otherwise it is the stance's.
  double height;
  /// From the lie of the ground. Roll lowers the right side, and pitch the nose.
  double roll;
  double pitch;
  bool has_height;
  /// Stop, and then lower the body as far as it goes.
  bool sit;
} tarsus_walk_command;

/// It belongs to its walker, and each tick refills it.
typedef struct tarsus_walk_state {
  /// What to send to the joints.
  const double* angles;
  /// One for each leg.
  const bool* planted;
  tarsus_frame body;
  /// How far the centre of mass is inside the planted feet.
  double margin;
  /// The length of the path so far.
  double distance;
  /// The share of the commanded speeds that the legs can keep up.
  double speed_share;
  /// Whether nothing moves, nor will until the command changes.
  bool at_rest;
  /// At rest, and sitting.
  bool seated;
} tarsus_walk_state;

/// A live gait controller. Planted feet stay put, no joint passes its limits or its top speed, and
/// a static gait keeps its balance.
typedef struct tarsus_walker tarsus_walker;

/// All zeros is: the usual gait and steps, on a level floor.
typedef struct tarsus_walker_options {
  /// A name, such as "tripod".
  const char* gait;
  /// The height at x and y, or NaN where the robot must not step. It is called with `user` for as
  /// long as the walker lives.
  double (*ground)(void* user, double x, double y);
  void* user;
  /// How far a foot is lifted.
  double step_height;
  bool start_seated;
} tarsus_walker_options;

/// Starts over the origin. `options` may be null.
TARSUS_API tarsus_walker* tarsus_walker_create(const tarsus_robot* robot,
                                               const tarsus_walker_options* options,
                                               tarsus_error* error);
TARSUS_API void tarsus_walker_destroy(tarsus_walker* walker);

/// Moves on by `seconds`, but at most 1 s. A command with a number that is not finite means
/// stop.
TARSUS_API const tarsus_walk_state* tarsus_walker_tick(tarsus_walker* walker,
                                                       const tarsus_walk_command* command,
                                                       double seconds);
/// Takes over once the feet that are in the air have landed. Null is the usual gait. Allocates.
TARSUS_API bool tarsus_walker_set_gait(tarsus_walker* walker, const char* gait,
                                       tarsus_error* error);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
