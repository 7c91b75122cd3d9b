import type { Figure } from "tarsus-motion";
import { Crowd, type CrowdHit } from "tarsus-motion/three";
import * as THREE from "three";
import type { Player } from "../../document/graph.js";
import { Model } from "../../figures/model.js";
import { hasGpu, type Stage } from "../../shell/stage.js";
import { Rival } from "./rival.js";

const [USUAL, MOST] = [300, 10_000];
/** Of all the characters together. Beyond the most, a browser would stop answering. */
const [USUAL_TRIANGLES, MOST_TRIANGLES] = hasGpu ? [5e6, 1e8] : [1e5, 2e7];
/** Of a character's size. */
const SPACING = 0.55;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** Seconds in which all are steered once. */
const STEERING_ROUND = 0.2;

function trianglesOf(model: THREE.Object3D): number {
  const meshes = model.getObjectsByProperty("isMesh", true) as THREE.Mesh[];
  const corners = meshes.map(
    ({ geometry }) => (geometry.index ?? geometry.attributes.position).count,
  );
  return corners.reduce((sum, count) => sum + count / 3, 1);
}

/** Each runs round a circle of its own, laid out as the seeds of a sunflower are. */
export class Runners {
  readonly crowd: Crowd;
  readonly rival: Rival;
  /** How many there are at first, and can be. */
  readonly usual: number;
  readonly most: number;
  private next = 0;

  constructor(readonly player: Player) {
    const { rig, look, archive, moves, survey } = player.cast;
    const model = new Model(rig.joints, look, true);
    const fitting = (triangles: number) =>
      Math.max(Number(Math.floor(triangles / trianglesOf(model)).toPrecision(2)), 1);
    this.usual = Math.min(USUAL, fitting(USUAL_TRIANGLES));
    this.most = Math.min(MOST, fitting(MOST_TRIANGLES));
    // Clay takes a tint for each character.
    for (const mesh of look.isClay ? model.getObjectsByProperty("isMesh", true) : [])
      (mesh as THREE.Mesh).material = new THREE.MeshStandardMaterial({ roughness: 0.6 });
    this.crowd = new Crowd(model, player.graph, { capacity: this.most });
    this.crowd.cullMargin = 0.6 * survey.size;
    const clips = [...new Set([...moves.gaits, ...survey.clips])].slice(0, 2);
    const plain = new THREE.Group().add(...model.children);
    this.rival = new Rival(
      plain,
      archive,
      clips.map(({ clip }) => clip.name),
    );
  }

  resize(count: number, stage: Stage): void {
    const { crowd } = this;
    const { size, height } = this.player.cast.survey;
    while (crowd.figures.length > count)
      crowd.removeFigure(crowd.figures[crowd.figures.length - 1]);
    while (crowd.figures.length < count) this.add();
    const centre = new THREE.Vector3(0, height / 2, 0);
    stage.look(centre, 1.2 * size + 0.85 * this.radiusOf(count), new THREE.Vector3(0, 0.42, 1));
  }

  steer(seconds: number): void {
    const { figures } = this.crowd;
    const count = Math.ceil(figures.length * Math.min(seconds / STEERING_ROUND, 1));
    for (let i = 0; i < count; i++) {
      this.next = (this.next + 1) % figures.length;
      this.steerOne(figures[this.next], this.next, (seconds * figures.length) / count);
    }
  }

  /** The index of the one at that place of the view, from -1 to 1, which is told to act. */
  pick(camera: THREE.Camera, x: number, y: number): number | undefined {
    const raycaster = new THREE.Raycaster();
    raycaster.setFromCamera(new THREE.Vector2(x, y), camera);
    const hit = raycaster.intersectObject(this.crowd, false).at(0) as CrowdHit | undefined;
    if (!hit) return undefined;
    this.act(hit.figure);
    this.crowd.tint(hit.figure, this.player.cast.look.isClay ? "white" : "#ffb454");
    return hit.instanceId;
  }

  actAll(): void {
    for (const figure of this.crowd.figures) this.act(figure);
  }

  close(): void {
    this.crowd.removeFromParent().dispose();
  }

  private act(figure: Figure): void {
    const { action } = this.player.driver;
    if (action) figure.set(action, true);
  }

  private radiusOf(index: number): number {
    return SPACING * this.player.cast.survey.size * Math.sqrt(index + 3);
  }

  private steerOne(figure: Figure, index: number, seconds: number): void {
    const { driver } = this.player;
    const { x, z } = figure;
    const radius = this.radiusOf(index);
    const speed = driver.walk + (driver.run - driver.walk) * ((index * 0.7548776662) % 1);
    const inwards = Math.atan((4 * (Math.hypot(x, z) - radius)) / radius);
    const bearing = Math.atan2(x, z) + Math.PI / 2 + inwards;
    driver.steer(figure, speed * Math.sin(bearing), speed * Math.cos(bearing), seconds);
  }

  private add(): void {
    const { crowd, player } = this;
    const index = crowd.figures.length;
    const [radius, angle] = [this.radiusOf(index), index * GOLDEN_ANGLE];
    const heading = angle + Math.PI / 2 - player.driver.front;
    const place = (figure: Figure) =>
      figure.place(radius * Math.sin(angle), 0, radius * Math.cos(angle), heading);
    const figure = place(crowd.addFigure());
    this.steerOne(figure, index, STEERING_ROUND);
    place(figure.skip(0.3 + ((index * 0.569840291) % 1)));
    const hue = 2.12 - Math.sqrt(index) / 47 + 0.05 * ((index * 0.7548776662) % 1);
    if (player.cast.look.isClay) crowd.tint(figure, new THREE.Color().setHSL(hue, 0.75, 0.55));
  }
}
