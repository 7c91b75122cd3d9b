// The animation runtime and the robot controllers, for C99 and any language with a C FFI. Results
// are bit-identical to those of the C++ API.
//
// Units are metres, seconds and radians. Quaternions are x, y, z, w. A matrix is 16 floats,
// column-major. A 3 x 4 matrix is its top three rows: 12 floats, row by row. Text is UTF-8. A name,
// a struct or an array is valid while the handle that gave it is.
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

// Float tracks: morph weights and the user's curves. Each clip numbers its own from 0. A vector is
// three in a row, named `name.x` to `name.z`; a rotation has `name.w` too, and needs normalising.

/// 0 if there is no such clip.
TARSUS_API int32_t tarsus_archive_track_count(const tarsus_archive* archive, int32_t clip);
/// Null if there is no such clip or track.
TARSUS_API const char* tarsus_archive_track_name(const tarsus_archive* archive, int32_t clip,
                                                 int32_t track);
/// -1 if there is no such clip, or none of its tracks has exactly this name.
TARSUS_API int32_t tarsus_archive_find_track(const tarsus_archive* archive, int32_t clip,
                                             const char* name);
/// Writes every track's value at `time`, which is clamped to the clip.
TARSUS_API bool tarsus_archive_sample_tracks(const tarsus_archive* archive, int32_t clip,
                                             double time, float* values, int32_t track_count,
                                             tarsus_error* error);
/// The same for one track, without decoding the others.
TARSUS_API bool tarsus_archive_sample_track(const tarsus_archive* archive, int32_t clip,
                                            int32_t track, double time, float* value,
                                            tarsus_error* error);

// Meshes and skinning. In the structs that an archive holds, an array with no elements is null.

/// The joints that deform a mesh, in the order of its palette of skinning matrices.
typedef struct tarsus_skin {
  const char* name;
  /// An entry of -1 is model space itself, which never moves.
  const int32_t* joints;
  /// An inverse bind matrix for each of `joints`.
  const float* inverse_binds;
  /// The length of both.
  int32_t palette_size;
} tarsus_skin;

/// An indexed triangle list with one material, in its bind pose.
typedef struct tarsus_mesh {
  const char* name;
  /// The material's name in the source; may be "".
  const char* material;
  /// Three floats for each vertex. A mesh may lack normals and tangents.
  const float* positions;
  const float* normals;
  const float* tangents;
  /// 1 or -1 for each tangent: the bitangent is cross(normal, tangent) times this.
  const float* tangent_signs;
  /// Two floats for each vertex, if it has them.
  const float* uvs;
  /// For each vertex, `influence_count` indices into the palette, and as many weights. With one
  /// influence, `weights` is null.
  const uint16_t* joints;
  const float* weights;
  /// Three for each triangle, anticlockwise from the front.
  const uint32_t* indices;
  int32_t vertex_count;
  int32_t index_count;
  /// Up to 8. A rigid mesh has 0, and follows the one matrix of its skin.
  int32_t influence_count;
  int32_t morph_target_count;
  /// Every mesh has one.
  int32_t skin;
  /// Whether it was authored for dual quaternion skinning. If only in part, `dual_weights` has for
  /// each vertex a number from 0, which is linear, to 1; otherwise it is null.
  bool dual_quaternions;
  const float* dual_weights;
} tarsus_mesh;

/// A morph target (blend shape), as sparse offsets from the mesh's vertices.
typedef struct tarsus_morph_target {
  /// Also the name of the float track that drives it.
  const char* name;
  /// The vertices that it moves, ascending.
  const uint32_t* vertices;
  /// Three floats for each of `vertices`. It may lack normals and tangents.
  const float* positions;
  const float* normals;
  const float* tangents;
  int32_t vertex_count;
  /// Its weight where no track gives one.
  float rest_weight;
} tarsus_morph_target;

/// The source's skins come first, then one with a single joint for each rigid mesh.
TARSUS_API int32_t tarsus_archive_skin_count(const tarsus_archive* archive);
/// Null if there is no such skin.
TARSUS_API const tarsus_skin* tarsus_archive_skin(const tarsus_archive* archive, int32_t skin);
/// May be 0.
TARSUS_API int32_t tarsus_archive_mesh_count(const tarsus_archive* archive);
/// Null if there is no such mesh.
TARSUS_API const tarsus_mesh* tarsus_archive_mesh(const tarsus_archive* archive, int32_t mesh);
/// Null if there is no such mesh or target.
TARSUS_API const tarsus_morph_target* tarsus_archive_morph_target(const tarsus_archive* archive,
                                                                  int32_t mesh, int32_t target);

/// Picks the weight of each of a mesh's morph targets from what tarsus_archive_sample_tracks wrote.
/// A target that the clip does not drive gets its rest weight.
TARSUS_API bool tarsus_archive_find_morph_weights(const tarsus_archive* archive, int32_t mesh,
                                                  int32_t clip, const float* tracks,
                                                  int32_t track_count, float* weights,
                                                  int32_t morph_target_count, tarsus_error* error);

/// Writes a skin's palette, from the matrices of tarsus_pose_to_model_space.
TARSUS_API bool tarsus_archive_skinning_matrices(const tarsus_archive* archive, int32_t skin,
                                                 const float* matrices, int32_t joint_count,
                                                 float* palette, int32_t palette_size,
                                                 tarsus_error* error);
/// The same as 3 x 4 matrices, for a GPU.
TARSUS_API bool tarsus_archive_skinning_matrices_3x4(const tarsus_archive* archive, int32_t skin,
                                                     const float* matrices, int32_t joint_count,
                                                     float* palette, int32_t palette_size,
                                                     tarsus_error* error);

/// CPU morphing and skinning of one mesh. Holds working memory, so each thread needs its own.
typedef struct tarsus_skinner tarsus_skinner;

/// All zeros is: skinning as the mesh was authored, with normals and tangents left for a shader to
/// normalise.
typedef struct tarsus_skinner_options {
  /// Dual quaternion skinning for any mesh. It keeps the volume of a limb that twists or bends.
  bool dual_quaternions;
  /// Normals and tangents of unit length, and normals that are right under any scale.
  bool exact_normals;
} tarsus_skinner_options;

/// Where to write three floats for each vertex. Normals and tangents are left out if they are null
/// here or in the mesh.
typedef struct tarsus_vertex_buffers {
  float* positions;
  float* normals;
  float* tangents;
  /// Bytes from one vertex to the next: a multiple of 4 from 12 up, or 0 for tightly packed. The
  /// bytes in between are not written.
  int32_t position_stride;
  int32_t normal_stride;
  int32_t tangent_stride;
  int32_t vertex_count;
} tarsus_vertex_buffers;

/// `options` may be null.
TARSUS_API tarsus_skinner* tarsus_skinner_create(const tarsus_archive* archive, int32_t mesh,
                                                 const tarsus_skinner_options* options,
                                                 tarsus_error* error);
TARSUS_API void tarsus_skinner_destroy(tarsus_skinner* skinner);

/// Sets the weights for later calls of tarsus_skinner_skin. They start as the rest weights.
TARSUS_API bool tarsus_skinner_set_morph_weights(tarsus_skinner* skinner, const float* weights,
                                                 int32_t morph_target_count, tarsus_error* error);
/// Writes the vertices in model space: morphed, then skinned by a palette of
/// tarsus_archive_skinning_matrices. Takes 16 KB of stack.
TARSUS_API bool tarsus_skinner_skin(tarsus_skinner* skinner, const float* palette,
                                    int32_t palette_size, const tarsus_vertex_buffers* out,
                                    tarsus_error* error);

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
/// The same without root motion, for a character that the caller moves.
TARSUS_API bool tarsus_pose_sample_in_place(tarsus_pose* pose, int32_t clip, double time,
                                            tarsus_error* error);
/// Becomes a copy of `other`, such as a character's pose that you want to change.
TARSUS_API bool tarsus_pose_copy(tarsus_pose* pose, const tarsus_pose* other, tarsus_error* error);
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

/// The other way, as from a ragdoll. Each fails on a number that is not finite.
TARSUS_API bool tarsus_pose_from_locals(tarsus_pose* pose, const tarsus_transform* locals,
                                        int32_t joint_count, tarsus_error* error);
TARSUS_API bool tarsus_pose_from_model_space(tarsus_pose* pose, const float* matrices,
                                             int32_t joint_count, tarsus_error* error);

// Inverse kinematics (IK) on a pose. Points are in model space, and every number must be finite.
// `weight` goes from 0, the pose as it is, to 1. `miss` may be null; it gets the metres that are
// left to the target, or for an aim the radians.

/// An arm or a leg. Each joint is an ancestor of the next; others may lie between them.
typedef struct tarsus_limb {
  int32_t start;
  int32_t middle;
  int32_t end;
  /// The axis, in the middle joint's own frame, about which a positive rotation bends the limb.
  /// Zero keeps the plane that the pose is bent in, which a nearly straight limb defines poorly.
  float hinge[3];
} tarsus_limb;

typedef struct tarsus_limb_goal {
  float target[3];
  /// The pole target, which the middle joint faces if `has_pole`. Otherwise the limb rotates as
  /// little as it can.
  float pole[3];
  /// Radians to rotate the limb further, about the line to the target.
  float twist;
  /// Soft IK: the last fraction of the limb's length, over which it falls behind the target so as
  /// never to snap straight.
  float softness;
  bool has_pole;
} tarsus_limb_goal;

/// Writes the hinge of a limb as it is bent in this pose, times the sine of the bend.
TARSUS_API bool tarsus_pose_hinge(const tarsus_pose* pose, const tarsus_limb* limb, float hinge[3],
                                  tarsus_error* error);
/// Two-bone IK: rotates the start and middle joints to bring the end to the target, or as near as
/// it gets.
TARSUS_API bool tarsus_pose_solve_two_bone(tarsus_pose* pose, const tarsus_limb* limb,
                                           const tarsus_limb_goal* goal, float weight, float* miss,
                                           tarsus_error* error);

typedef struct tarsus_aim_joint {
  int32_t joint;
  /// Its part of the rotation, relative to the others'.
  float weight;
  /// The most radians that it rotates from the pose. Pi is no limit.
  float limit;
} tarsus_aim_joint;

typedef struct tarsus_aim_goal {
  float target[3];
  /// The line of sight: its direction, which is not zero, and its start, in the last joint's frame.
  float forward[3];
  float offset[3];
  /// Not zero. Joints rotate about this and then towards it, so a level head stays level.
  float up[3];
} tarsus_aim_goal;

/// Aim (look-at) IK: rotates one or more joints, each an ancestor of the next, to point the last at
/// the target.
TARSUS_API bool tarsus_pose_solve_aim(tarsus_pose* pose, const tarsus_aim_joint* joints,
                                      int32_t joint_count, const tarsus_aim_goal* goal,
                                      float weight, float* miss, tarsus_error* error);

/// IK for a chain of any length, such as a tail. Holds working memory, so each thread needs its
/// own.
typedef struct tarsus_reach tarsus_reach;

/// Fails unless the joint `start` is an ancestor of `tip`.
TARSUS_API tarsus_reach* tarsus_reach_create(const tarsus_archive* archive, int32_t start,
                                             int32_t tip, tarsus_error* error);
TARSUS_API void tarsus_reach_destroy(tarsus_reach* reach);

/// Brings the tip to the target, or as near as it gets. No joint rotates from the pose by more than
/// `limit` radians; pi is no limit.
TARSUS_API bool tarsus_reach_solve(tarsus_reach* reach, tarsus_pose* pose, const float target[3],
                                   float limit, float weight, float* miss, tarsus_error* error);

// Characters

/// An animation graph: state machines, blend spaces and layers, shared by any number of characters.
typedef struct tarsus_graph tarsus_graph;

/// From the TOML of docs/graphs.md. An error has a line for each fault.
TARSUS_API tarsus_graph* tarsus_graph_from_toml(const tarsus_archive* archive, const char* toml,
                                                tarsus_error* error);
/// The same with the clips of several archives. The first is the body, and the others may have
/// other proportions.
TARSUS_API tarsus_graph* tarsus_graph_from_archives(const tarsus_archive* const* archives,
                                                    int32_t archive_count, const char* toml,
                                                    tarsus_error* error);
TARSUS_API void tarsus_graph_destroy(tarsus_graph* graph);

/// A sentence on a state that is unreachable or a transition that is never taken; null past the
/// last.
TARSUS_API const char* tarsus_graph_warning(const tarsus_graph* graph, int32_t index);

/// The float tracks of all its archives' clips, each name once.
TARSUS_API int32_t tarsus_graph_track_count(const tarsus_graph* graph);
/// Null if there is no such track.
TARSUS_API const char* tarsus_graph_track_name(const tarsus_graph* graph, int32_t track);

/// The position of an upright character in a world with y up, and its yaw.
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

/// For ground that moves: writes the velocity of a point that `ground` has just hit, and the
/// ground's angular velocity. Both are zero unless changed. It is given the same `user`.
typedef void (*tarsus_ground_motion)(void* user, const double point[3], double velocity[3],
                                     double angular_velocity[3]);

/// One instance of a graph, with its stages. docs/characters.md says what each command does. One
/// that fails changes nothing.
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
/// Writes the graph's float tracks, such as morph weights, blended as the pose is.
TARSUS_API bool tarsus_character_tracks(tarsus_character* character, float* values,
                                        int32_t track_count, tarsus_error* error);
/// Writes where root motion has carried the character.
TARSUS_API void tarsus_character_root(const tarsus_character* character, tarsus_placement* root);
/// Places or steers the character. Fails on a number that is not finite.
TARSUS_API bool tarsus_character_set_root(tarsus_character* character, const tarsus_placement* root,
                                          tarsus_error* error);
/// Returns the size of all that changes in a character, and writes it if `capacity` is that much.
TARSUS_API size_t tarsus_character_save(const tarsus_character* character, void* bytes,
                                        size_t capacity);
/// The next update goes on from saved bytes of the same graph, which may come from a network.
TARSUS_API bool tarsus_character_restore(tarsus_character* character, const void* bytes,
                                         size_t size, tarsus_error* error);
/// Goes on in a changed graph of the same joints. `world`, which may be null, hears windows close.
TARSUS_API bool tarsus_character_reload(tarsus_character* character, const tarsus_graph* graph,
                                        const tarsus_world* world, tarsus_error* error);
/// Fires the closing event of each open window, as before the character is destroyed.
TARSUS_API void tarsus_character_close_windows(tarsus_character* character,
                                               const tarsus_world* world);
/// From now on, ground carries it. Null is ground that stands still.
TARSUS_API void tarsus_character_set_ground_motion(tarsus_character* character,
                                                   tarsus_ground_motion motion);

/// What a stage of yours is given.
typedef struct tarsus_stage_frame {
  double seconds;
  tarsus_placement root;
  /// Its own bytes of the character's state, aligned for a double. They start as zeros.
  void* state;
  bool is_airborne;
  bool is_teleported;
} tarsus_stage_frame;

/// A stage of yours, which changes the pose that it is lent.
typedef struct tarsus_stage {
  const char* name;
  /// "feet", "look", "hands", "springs", one of yours, or "" for after all. Null is "springs".
  const char* before;
  void (*run)(void* user, const tarsus_stage_frame* frame, tarsus_pose* pose);
  void* user;
  size_t state_bytes;
} tarsus_stage;

TARSUS_API bool tarsus_character_add_stage(tarsus_character* character, const tarsus_stage* stage,
                                           tarsus_error* error);

/// The game owns the root in the next update, in height too.
TARSUS_API bool tarsus_character_move_to(tarsus_character* character, const tarsus_placement* root,
                                         tarsus_error* error);
/// Places it, however near, without that counting as a movement.
TARSUS_API bool tarsus_character_teleport(tarsus_character* character, const tarsus_placement* root,
                                          tarsus_error* error);
/// Writes the step that its clips asked for in the last update, in its own frame.
TARSUS_API void tarsus_character_root_motion(const tarsus_character* character,
                                             tarsus_placement* step);
TARSUS_API bool tarsus_character_is_airborne(const tarsus_character* character);

/// How code enters a state: as the keys of a transition.
typedef struct tarsus_entrance {
  double seconds;
  double offset;
  /// Null is "smooth".
  const char* curve;
  /// 1 more than its index; or 0 for the lowest that has the state.
  int32_t layer;
  bool inertial;
  bool sync;
} tarsus_entrance;

/// Enters a state now. With a null `how` it fades for 0.2 s.
TARSUS_API bool tarsus_character_enter(tarsus_character* character, const char* state,
                                       const tarsus_entrance* how, tarsus_error* error);
/// The name of the state that a layer is in, or is fading to. Null if there is no such layer.
TARSUS_API const char* tarsus_character_state(const tarsus_character* character, int32_t layer);

/// How a clip plays once, over whatever runs.
typedef struct tarsus_one_shot {
  /// The name of a layer or a joint; or null for the whole body, with the clip's root motion.
  const char* slot;
  double fade_in;
  double fade_out;
  /// 0 is taken as 1.
  double speed;
  /// The clip's time to start at.
  double from;
} tarsus_one_shot;

/// With a null `how` it has the whole body, and fades in for 0.1 s and out for 0.2 s.
TARSUS_API bool tarsus_character_play(tarsus_character* character, const char* clip,
                                      const tarsus_one_shot* how, tarsus_error* error);
TARSUS_API bool tarsus_character_stop(tarsus_character* character, const char* slot, double seconds,
                                      tarsus_error* error);
/// Whether a clip plays in the slot, and has been neither stopped nor replaced.
TARSUS_API bool tarsus_character_is_playing(const tarsus_character* character, const char* slot);
/// Bends the root motion of the clip that plays once, to be on the mark at the clip's `time`, or
/// with a negative one at its end. A null mark cancels that.
TARSUS_API bool tarsus_character_warp_to(tarsus_character* character, const tarsus_placement* mark,
                                         double time, tarsus_error* error);

/// Any jump of the pose in the next update dies away over `seconds`.
TARSUS_API void tarsus_character_inertialize(tarsus_character* character, double seconds);
/// The same from a given pose of its archive, such as a ragdoll's.
TARSUS_API bool tarsus_character_fade_from(tarsus_character* character, const tarsus_pose* pose,
                                           double seconds, tarsus_error* error);
/// Holds a hand at a point of the world, taking hold over `seconds`. `rotation` may be null.
TARSUS_API bool tarsus_character_pin(tarsus_character* character, const char* joint,
                                     const double position[3], const double rotation[4],
                                     double seconds, tarsus_error* error);
TARSUS_API bool tarsus_character_unpin(tarsus_character* character, const char* joint,
                                       double seconds, tarsus_error* error);
/// Metres a second in the world, for the spring bones.
TARSUS_API void tarsus_character_set_wind(tarsus_character* character, const double velocity[3]);

/// Lines on its states, clips, weights and last transitions. Returns their size with the ending
/// zero, and writes them if `capacity` is that much. Allocates.
TARSUS_API size_t tarsus_character_explain(const tarsus_character* character, char* text,
                                           size_t capacity);

// Crowds

/// Any number of instances of one graph, with levels of detail, and a palette of 3 x 4 skinning
/// matrices for each. Instances are numbered from 0.
typedef struct tarsus_crowd tarsus_crowd;

/// A level of detail (LOD): how instances are posed from some distance on.
typedef struct tarsus_crowd_level {
  /// Metres from the viewer.
  double distance;
  /// The names of joints that stay at rest with all below them, such as fingers.
  const char* const* resting;
  int32_t resting_count;
  /// Updates from one new pose to the next; at least 1.
  int32_t interval;
} tarsus_crowd_level;

/// All zeros is: full detail at any distance, and palettes that serve all the archive's meshes.
typedef struct tarsus_crowd_options {
  /// In order of distance. Nearer than the first, instances have full detail.
  const tarsus_crowd_level* levels;
  /// For a mesh of your own: the arrays of its skin, as in tarsus_skin.
  const int32_t* skin_joints;
  const float* inverse_binds;
  int32_t level_count;
  int32_t palette_size;
} tarsus_crowd_options;

/// One update of a crowd. Any function may be null. The first two are called on any of the threads,
/// and may read only their own instance; the crowd refuses to be changed from inside them.
typedef struct tarsus_crowd_frame {
  double seconds;
  double viewer[3];
  void (*on_event)(void* user, int32_t instance, const char* name);
  /// May change the pose, as with IK, before it becomes matrices. The pose is lent for this call.
  void (*on_pose)(void* user, int32_t instance, tarsus_pose* pose);
  /// Your threads, since Tarsus starts none. Must call `task(context, index)` once for each index
  /// below `count`, in any order and on any threads, and return when all the calls have.
  void (*parallel_for)(void* user, int32_t count, void (*task)(void* context, int32_t index),
                       void* context);
  void* user;
} tarsus_crowd_frame;

/// Starts with no instances. `options` may be null, and is copied.
TARSUS_API tarsus_crowd* tarsus_crowd_create(const tarsus_graph* graph,
                                             const tarsus_crowd_options* options,
                                             tarsus_error* error);

/// From this one of the options' levels on, a stage does not run.
typedef struct tarsus_stage_limit {
  const char* stage;
  int32_t level;
} tarsus_stage_limit;

/// The stages of a crowd: the graph's, and yours. The functions are called on any of the threads.
typedef struct tarsus_crowd_stages {
  const tarsus_stage* stages;
  const tarsus_stage_limit* limits;
  /// As in tarsus_world. Either may be null.
  bool (*ground)(void* user, const double point[3], double* height, double normal[3]);
  tarsus_ground_motion ground_motion;
  void* user;
  int32_t stage_count;
  int32_t limit_count;
} tarsus_crowd_stages;

/// The same for a crowd that runs a character's stages, where the other plays the graph alone.
/// `stages` may be null, and is copied.
TARSUS_API tarsus_crowd* tarsus_crowd_create_with_stages(const tarsus_graph* graph,
                                                         const tarsus_crowd_options* options,
                                                         const tarsus_crowd_stages* stages,
                                                         tarsus_error* error);
TARSUS_API void tarsus_crowd_destroy(tarsus_crowd* crowd);

TARSUS_API int32_t tarsus_crowd_instance_count(const tarsus_crowd* crowd);
/// Adds an instance after the last, with each layer in its first state. Allocates.
TARSUS_API bool tarsus_crowd_add(tarsus_crowd* crowd, const tarsus_placement* root,
                                 tarsus_error* error);
/// Removes an instance. The last one takes its number.
TARSUS_API bool tarsus_crowd_remove(tarsus_crowd* crowd, int32_t instance, tarsus_error* error);

/// These five do for an instance what those of a character do. Saving returns 0 if there is no such
/// instance.
TARSUS_API bool tarsus_crowd_set(tarsus_crowd* crowd, int32_t instance, const char* parameter,
                                 float value, tarsus_error* error);
TARSUS_API bool tarsus_crowd_root(const tarsus_crowd* crowd, int32_t instance,
                                  tarsus_placement* root, tarsus_error* error);
TARSUS_API bool tarsus_crowd_set_root(tarsus_crowd* crowd, int32_t instance,
                                      const tarsus_placement* root, tarsus_error* error);
TARSUS_API size_t tarsus_crowd_save(const tarsus_crowd* crowd, int32_t instance, void* bytes,
                                    size_t capacity);
TARSUS_API bool tarsus_crowd_restore(tarsus_crowd* crowd, int32_t instance, const void* bytes,
                                     size_t size, tarsus_error* error);
/// An instance as a character, to give it any command. It is valid until the next call on the
/// crowd, and is not to be destroyed. It has no pose, tracks, update, stages or windows of its own.
TARSUS_API tarsus_character* tarsus_crowd_character(tarsus_crowd* crowd, int32_t instance,
                                                    tarsus_error* error);
/// Lets time pass for one instance, with its root motion but no events, so that a crowd is out of
/// phase.
TARSUS_API bool tarsus_crowd_advance(tarsus_crowd* crowd, int32_t instance, double seconds,
                                     tarsus_error* error);

/// Advances every instance, and poses those that their level of detail makes due. The result is the
/// same on any threads.
TARSUS_API bool tarsus_crowd_update(tarsus_crowd* crowd, const tarsus_crowd_frame* frame,
                                    tarsus_error* error);

/// The number of matrices for each instance.
TARSUS_API int32_t tarsus_crowd_palette_size(const tarsus_crowd* crowd);
/// Where among those a mesh finds its own. -1 if there is no such mesh, or the skin is yours.
TARSUS_API int32_t tarsus_crowd_palette_offset(const tarsus_crowd* crowd, int32_t mesh);
/// All the palettes in the order of the instances, in model space, ready to upload. Null if there
/// are no instances. Valid until one is added or removed.
TARSUS_API const float* tarsus_crowd_palettes(const tarsus_crowd* crowd);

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

/// What the robot's sensors read. All zeros is: nothing.
typedef struct tarsus_walk_sensors {
  /// Radians from level, if `has_tilt`, with the signs of a command. The body then stays level.
  double roll;
  double pitch;
  bool has_tilt;
  /// For each leg, whether its foot touches something; or null. Feet then feel for the ground.
  const bool* contacts;
} tarsus_walk_sensors;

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
  /// The fraction of the commanded speeds that the legs can keep up.
  double speed_share;
  /// Whether nothing moves, nor will until the command changes.
  bool at_rest;
  /// At rest, and sitting.
  bool seated;
  /// Whether this tick was slowed further, for a joint's speed, a leg's reach or balance.
  bool held_back;
  /// The joint whose top speed sets `speed_share`, or -1 if none does.
  int32_t slowest_joint;
  /// The fraction of the commanded height and tilt that leaves room for a step.
  double posture_share;
  /// For each leg, x, y and z of its foot in the world.
  const double* feet;
  /// False for good once planar legs of two joints have turned, by an angle that only a gyroscope
  /// can tell. The world of `body` and `feet` is then no longer the one at the start.
  bool heading_known;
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
/// For the next tick alone. The readings are copied.
TARSUS_API void tarsus_walker_sense(tarsus_walker* walker, const tarsus_walk_sensors* sensors);
/// From now on, the body is turned to the left by `yaw`, and shifted ahead, to the left and up.
TARSUS_API void tarsus_walker_offset_body(tarsus_walker* walker, double yaw, double forward,
                                          double sideways, double up);
/// Takes over once the feet that are in the air have landed. Null is the usual gait. Allocates.
TARSUS_API bool tarsus_walker_set_gait(tarsus_walker* walker, const char* gait,
                                       tarsus_error* error);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
