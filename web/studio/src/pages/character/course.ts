import * as THREE from "three";
import { colour } from "../../shell/dom.js";
import { gridTexture } from "../../shell/stage.js";

// Lengths are in legs. The character starts at the origin, and the course runs along +z.
const [RISE, RUN, STEPS, WIDTH] = [0.17, 0.4, 5, 4];
const TOP = RISE * STEPS;
const [FIRST_STEP, LANDING, GAP, PLATFORM] = [2.5, 2.5, 6, 3];
/** How near the root comes to a wall, and the highest step that is no wall. */
const [RADIUS, HIGHEST_STEP] = [0.33, 1.5 * RISE];
/** Seconds for the platform's way there and back. */
const PERIOD = 12;
const TURNTABLE = { x: -5, z: 1.5, radius: 1.8, rate: 0.5 };

interface Block {
  name: string;
  mesh: THREE.Mesh;
  half: { x: number; z: number };
  top: number;
}

/** Stairs up to a landing, a platform that crosses a gap, stairs down, and a turntable beside them. */
export class Course extends THREE.Group {
  /** For rays. The stage draws a floor without end. */
  private readonly floor = new THREE.Mesh(new THREE.PlaneGeometry(1e4, 1e4).rotateX(-Math.PI / 2));
  private readonly blocks: Block[] = [];
  private readonly platform: THREE.Mesh;
  private readonly turntable: THREE.Mesh;
  private readonly gapMiddle: number;
  /** Of the platform: 0 at the near end, and 1 at the far one. */
  private phase = 0;

  /** `leg` is the height of the character's hips. */
  constructor(private readonly leg: number) {
    super();
    const paint = (color: string) => new THREE.MeshLambertMaterial({ color });
    const [stone, moving] = [paint("#5b697e"), paint(colour("platform"))];
    const landing = FIRST_STEP + RUN * (STEPS - 1);
    this.gapMiddle = landing + LANDING + GAP / 2;
    for (const side of [1, -1]) {
      const z = (from: number, length: number) =>
        this.gapMiddle + side * (from + length / 2 - this.gapMiddle);
      for (let step = 1; step < STEPS; step++)
        this.addBlock("stairs", z(FIRST_STEP + RUN * (step - 1), RUN), RUN, RISE * step, stone);
      this.addBlock("landing", z(landing, LANDING), LANDING, TOP, stone);
    }
    this.platform = this.addBlock("platform", this.gapMiddle, PLATFORM, TOP, moving);

    const { x, z, radius } = TURNTABLE;
    const spokes = Object.assign(moving.clone(), { map: gridTexture() });
    spokes.color.multiplyScalar(25);
    spokes.map.repeat.setScalar(4);
    this.turntable = new THREE.Mesh(new THREE.CylinderGeometry(radius, radius, RISE, 48), [
      moving,
      spokes,
      moving,
    ]);
    this.turntable.position.set(x, RISE / 2, z);
    this.floor.visible = false;
    this.add(this.floor, this.turntable).scale.setScalar(leg);
    this.traverse((object) => Object.assign(object, { castShadow: true, receiveShadow: true }));
    this.advance(0, this.position);
  }

  /** The platform pauses at each end, and waits there while the character is on its way to it. */
  advance(seconds: number, { x, z }: THREE.Vector3Like): void {
    const { position } = this.platform;
    const [own, other] = [position.z, z / this.leg].map((at) => at - this.gapMiddle);
    const isDocked = Math.abs(own) > (GAP - PLATFORM) / 2 - 1e-9;
    const isAwaited = Math.abs(x / this.leg) < WIDTH / 2 && Math.sign(own) * other > GAP / 2;
    if (isDocked && isAwaited) this.phase = own < 0 ? 0 : 1;
    else this.phase = (this.phase + (2 * seconds) / PERIOD) % 2;
    const way = THREE.MathUtils.smoothstep(1 - Math.abs(1 - this.phase), 0.25, 0.75) - 0.5;
    position.z = this.gapMiddle + (GAP - PLATFORM) * way;
    this.turntable.rotation.y += TURNTABLE.rate * seconds;
  }

  /** What is under a point of the world, and its height. */
  groundAt({ x, z }: THREE.Vector3Like): { name: string; height: number } {
    const at = { x: x / this.leg, z: z / this.leg };
    const block = this.blocks.find((one) => depthIn(one, at, 0) >= 0);
    if (block) return { name: block.name, height: block.top * this.leg };
    const isTurned = Math.hypot(at.x - TURNTABLE.x, at.z - TURNTABLE.z) < TURNTABLE.radius;
    return isTurned ? { name: "turntable", height: RISE * this.leg } : { name: "floor", height: 0 };
  }

  /** The shortest way out of the walls, for a root whose feet are at `level`. `slack` widens them. */
  wayOut({ x, z }: THREE.Vector3Like, level: number, slack = 0): THREE.Vector3 {
    const at = { x: x / this.leg, z: z / this.leg };
    const walls = this.blocks.filter(({ top }) => top > level / this.leg + HIGHEST_STEP);
    const margin = RADIUS + slack;
    const isFree = ({ x, z }: { x: number; z: number }) =>
      walls.every((wall) => depthIn(wall, { x: at.x + x, z: at.z + z }, margin) <= 1e-9);
    if (isFree({ x: 0, z: 0 })) return new THREE.Vector3();
    const ways = walls.flatMap(({ mesh: { position }, half }) =>
      [-1, 1].flatMap((side) => [
        new THREE.Vector3(position.x + side * (half.x + margin) - at.x, 0, 0),
        new THREE.Vector3(0, 0, position.z + side * (half.z + margin) - at.z),
      ]),
    );
    const [shortest] = ways.filter(isFree).sort((a, b) => a.length() - b.length());
    return shortest.multiplyScalar(this.leg);
  }

  private addBlock(name: string, z: number, length: number, top: number, material: THREE.Material) {
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(WIDTH, top, length), material);
    mesh.position.set(0, top / 2, z);
    const edges = new THREE.LineBasicMaterial({ color: colour("back") });
    this.add(mesh.add(new THREE.LineSegments(new THREE.EdgesGeometry(mesh.geometry), edges)));
    this.blocks.push({ name, mesh, half: { x: WIDTH / 2, z: length / 2 }, top });
    return mesh;
  }
}

/** How far a point is inside a block that is wider by `margin`, as seen from above. */
function depthIn(
  { mesh: { position }, half }: Block,
  at: { x: number; z: number },
  margin: number,
) {
  return (
    margin + Math.min(half.x - Math.abs(at.x - position.x), half.z - Math.abs(at.z - position.z))
  );
}
