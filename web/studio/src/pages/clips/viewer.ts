import { type Archive, type Clip, Pose } from "tarsus-motion";
import * as THREE from "three";
import { Model } from "../../figures/model.js";
import { bodyJoints, SkeletonLines } from "../../figures/skeleton-lines.js";
import { colour } from "../../shell/dom.js";
import { discard, type Stage } from "../../shell/stage.js";
import type { Rig, Trails } from "../../work/jobs.js";

const bounds = new THREE.Box3();
const centre = new THREE.Vector3();

export interface Take {
  rig: Rig;
  archive: Archive;
  /** Whether the archive is the file that was opened, whose source is not at hand. */
  isStored: boolean;
  clip: Clip | undefined;
  /** The clip before compression and, if it was retargeted, before that. */
  exact: Trails | undefined;
  original: { rig: Rig; trails: Trails } | undefined;
}

/** The archive as the runtime plays it, with the source's skeleton over it. */
export class Viewer {
  showsSource = true;
  private take: Take | undefined;
  private model: Model | undefined;
  private body: THREE.Bone[] = [];
  private poses: Pose[] = [];
  private exact: SkeletonLines | undefined;
  private original: SkeletonLines | undefined;
  private size = 1;

  constructor(private readonly stage: Stage) {}

  set(take: Take): void {
    const { rig, archive, exact, original } = take;
    const isNew =
      this.take?.rig.joints.length !== rig.joints.length || this.take.rig.name !== rig.name;
    if (this.take?.rig !== rig) {
      if (this.model) discard(this.model);
      const model = new Model(rig.joints, rig.meshes);
      this.stage.scene.add((this.model = model));
      this.body = bodyJoints(rig).map((joint) => model.bones[joint]);
    }
    for (const pose of this.poses) pose.dispose();
    for (const lines of [this.exact, this.original]) if (lines) discard(lines);
    this.poses = [new Pose(archive), new Pose(archive)];
    this.exact = exact && new SkeletonLines(rig, exact, colour("source"));
    this.original = original && new SkeletonLines(original.rig, original.trails, colour("good"));
    for (const lines of [this.exact, this.original]) if (lines) this.stage.scene.add(lines);
    this.take = take;
    if (isNew) this.frame();
  }

  show(time: number, seconds: number): void {
    const { take, exact, original } = this;
    if (!take?.clip || !exact) return;
    const [pose, layer] = this.poses;
    if (take.clip.additive) pose.reset().add(layer.sample(take.clip, time));
    else pose.sample(take.clip, time);
    this.model?.setLocals(pose.toLocals());
    exact.visible = this.showsSource && !take.isStored;
    exact.show(time);
    original?.show(time);

    this.middle(centre);
    if (original) this.keepBeside(original, centre);
    // After a jump in time or the end of a loop, the camera jumps too.
    const isFar = Math.hypot(centre.x - this.target.x, centre.z - this.target.z) > this.size;
    this.stage.follow(centre, isFar ? 1 : 1 - Math.exp(-5 * seconds));
  }

  private get target(): THREE.Vector3 {
    return this.stage.controls.target;
  }

  private middle(out: THREE.Vector3): THREE.Vector3 {
    const bones = this.body;
    out.set(0, 0, 0);
    this.model?.updateMatrixWorld(true);
    for (const { matrixWorld } of bones)
      out.addScaledVector(bounds.min.setFromMatrixPosition(matrixWorld), 1 / bones.length);
    return out;
  }

  private frame(): void {
    const { model } = this;
    if (!model) return;
    this.show(0, 0);
    model.updateMatrixWorld(true);
    bounds.setFromObject(model, true);
    this.size = Math.max(...bounds.getSize(centre).toArray(), 1e-3);
    this.stage.look(bounds.getCenter(centre), this.size);
  }

  /** The motion that was retargeted keeps to the figure's side, at its own size. */
  private keepBeside(original: SkeletonLines, figure: THREE.Vector3): void {
    const { x, z } = original.bounds(bounds).getCenter(original.position);
    original.position.set(figure.x - x - 0.5 * this.size - 0.4, 0, figure.z - z);
  }
}
