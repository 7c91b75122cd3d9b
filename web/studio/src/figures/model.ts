import type { SourceJoint, SourceMesh } from "tarsus-motion/compressor";
import { findJoints, findMorphed } from "tarsus-motion/three";
import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { DualQuaternionMesh } from "./dual-quaternion-mesh.js";
import { limbsAround } from "./limbs.js";
import { clay, type Look } from "./look.js";

/** A rig as three.js objects: with its own meshes and materials, or else with limbs of clay. */
export class Model extends THREE.Group {
  /** In the rig's order. One that is not drawn may be in no scene. */
  readonly joints: readonly THREE.Object3D[];
  private readonly morphed: ReturnType<typeof findMorphed>;

  /** One that is for a crowd has coarser limbs, and only the linear skins that a crowd can draw. */
  constructor(joints: readonly SourceJoint[], { scene, dualSkins }: Look, isForCrowd = false) {
    super();
    if (scene) {
      this.add(...clone(scene).children);
      this.joints = findJoints(this, joints).map((object) => object ?? new THREE.Object3D());
      for (const source of isForCrowd ? [] : dualSkins) this.useDualSkin(source);
    } else {
      const bones = joints.map(({ name }) => Object.assign(new THREE.Bone(), { name }));
      joints.forEach(({ parent }, i) => (bones[parent] ?? this).add(bones[i]));
      this.joints = bones;
      this.setLocals(joints.flatMap(({ rest }) => Array.from(rest)));
      this.updateMatrixWorld(true);
      const skin = new THREE.SkinnedMesh(limbsAround(bones, isForCrowd ? 5 : 14), clay());
      skin.bind(new THREE.Skeleton(bones), new THREE.Matrix4());
      this.add(skin);
    }
    this.morphed = findMorphed(this);
    this.traverse((object) => Object.assign(object, { castShadow: true, frustumCulled: false }));
  }

  /** Ten numbers for each joint. */
  setLocals(locals: ArrayLike<number>): void {
    this.joints.forEach((joint, i) => {
      joint.position.fromArray(locals, 10 * i);
      joint.quaternion.fromArray(locals as number[], 10 * i + 3);
      joint.scale.fromArray(locals, 10 * i + 7);
    });
  }

  /** A clip's float tracks. Morph targets that have none stay as they are. */
  setTracks(names: readonly string[], values: Float32Array): void {
    for (const { mesh, tracks } of names.length > 0 ? this.morphed : []) {
      tracks.forEach((known, target) => {
        const track = names.findIndex((name) => known.includes(name));
        if (track >= 0 && mesh.morphTargetInfluences)
          mesh.morphTargetInfluences[target] = values[track];
      });
    }
  }

  /** Around what is drawn, as it is posed now. */
  measure(): THREE.Box3 {
    this.updateMatrixWorld(true);
    return new THREE.Box3().setFromObject(this, true);
  }

  private useDualSkin(source: SourceMesh): void {
    const { positions, joints, inverseBinds } = source;
    const isIt = ({ visible, geometry: { attributes } }: THREE.Mesh) =>
      visible &&
      3 * attributes.position.count === positions.length &&
      positions.every((x, i) => attributes.position.getComponent(Math.floor(i / 3), i % 3) === x);
    const linear = (this.getObjectsByProperty("isSkinnedMesh", true) as THREE.Mesh[]).find(isIt);
    if (!linear) return;
    linear.visible = false;
    const rest = Object.assign(linear.geometry.clone(), { morphAttributes: {} });
    if (!rest.attributes.normal) rest.computeVertexNormals();
    const bones = Array.from(joints, (joint) => this.joints[joint] as THREE.Bone);
    const binds = bones.map((_, entry) => new THREE.Matrix4().fromArray(inverseBinds, 16 * entry));
    const skeleton = new THREE.Skeleton(bones, binds);
    this.add(new DualQuaternionMesh(rest, linear.material as THREE.Material, source, skeleton));
  }
}
