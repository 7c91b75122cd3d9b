import { type Clip, Pose } from "tarsus-motion";
import * as THREE from "three";
import type { Baked } from "../../document/clips.js";
import { bodyJoints } from "../../figures/body.js";
import { Model } from "../../figures/model.js";
import { SkeletonLines } from "../../figures/skeleton-lines.js";
import { colour } from "../../shell/dom.js";
import { discard, type Stage } from "../../shell/stage.js";
import type { Rig, Trails } from "../../work/jobs.js";

const [bounds, part] = [new THREE.Box3(), new THREE.Box3()];
const [point, matrix] = [new THREE.Vector3(), new THREE.Matrix4()];

export interface Take extends Baked {
  clip: Clip | undefined;
  /** The clip before compression and, if it was retargeted, before that. */
  exact: Trails | undefined;
  original: { rig: Rig; trails: Trails } | undefined;
}

/** The archive as the runtime plays it, with the source's skeleton over it. */
export class Viewer {
  private take: Take | undefined;
  private model: Model | undefined;
  private body: number[] = [];
  private poses: Pose[] = [];
  private exact: SkeletonLines | undefined;
  private original: SkeletonLines | undefined;
  /** What the camera was last fitted to, which outlasts a setting that fails. */
  private framed: Take["look"] | undefined;
  private size = 1;

  constructor(private readonly stage: Stage) {}

  set(take: Take | undefined): void {
    const { scene } = this.stage;
    for (const pose of this.poses.splice(0)) pose.dispose();
    for (const lines of [this.exact, this.original]) if (lines) discard(lines);
    if (
      this.take?.look !== take?.look ||
      this.take?.rig.joints.length !== take?.rig.joints.length
    ) {
      if (this.model) discard(this.model);
      this.model = take && new Model(take.rig.joints, take.look);
    }
    this.take = take;
    if (!take || !this.model) return;
    const { rig, archive, exact, original } = take;
    this.body = bodyJoints(rig);
    this.poses = [new Pose(archive), new Pose(archive)];
    this.exact = exact && new SkeletonLines(rig, exact, colour("source"));
    this.original = original && new SkeletonLines(original.rig, original.trails, colour("good"));
    if (this.exact && this.original)
      this.original.scale.setScalar(this.exact.length / this.original.length || 1);
    for (const one of [this.model, this.exact, this.original]) if (one) scene.add(one);
    if (this.framed !== take.look) this.frame(this.model);
    this.framed = take.look;
  }

  show(time: number, seconds: number, showsSource: boolean): void {
    const { take, model, exact, original } = this;
    if (!take?.clip || !model || !exact) return;
    const [pose, layer] = this.poses;
    if (take.clip.additive) pose.reset().add(layer.sample(take.clip, time));
    else pose.sample(take.clip, time);
    model.setLocals(pose.toLocals());
    model.setTracks(take.clip.tracks, pose.sampleTracks(take.clip, time));
    exact.visible = showsSource && !take.isStored;
    exact.show(time);

    const matrices = pose.toModelSpace();
    bounds.makeEmpty();
    for (const joint of this.body) {
      // A head reaches beyond its joint, even where no mesh says so.
      const reach =
        THREE.MathUtils.clamp(take.rig.joints[joint].reach ?? 0, this.size / 5, this.size) / 2;
      point.fromArray(matrices, 16 * joint + 12);
      bounds.union(part.set(point, point).expandByScalar(reach));
    }
    if (original) original.visible = showsSource;
    if (original?.visible) {
      original.show(time);
      this.keepBeside(original);
    }
    this.stage.follow(bounds, seconds);
  }

  private frame(model: Model): void {
    this.show(0, 0, false);
    const drawn = model.measure();
    this.size = Math.max(...drawn.getSize(point), 1e-3);
    this.stage.look(drawn.getCenter(point), this.size);
  }

  /** The motion that was retargeted keeps to the character's side. */
  private keepBeside(original: SkeletonLines): void {
    original.bounds(part).applyMatrix4(matrix.makeScale(...original.scale.toArray()));
    const { x, z } = part.getCenter(point);
    bounds.getCenter(point);
    original.position.set(point.x - x - 0.6 * this.size, 0, point.z - z);
    bounds.union(part.translate(original.position));
  }
}
