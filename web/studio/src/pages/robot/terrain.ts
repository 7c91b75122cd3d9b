import type { Terrain } from "tarsus-motion/robots";
import * as THREE from "three";
import { gridTexture } from "../../shell/stage.js";

export const TERRAINS = ["level", "hills", "steps"] as const;

/** Ground for a robot of this size. Each is level where the robot starts. */
export function terrainOf(name: (typeof TERRAINS)[number], size: number): Terrain | undefined {
  if (name === "level") return undefined;
  const fromStart = (x: number, y: number) =>
    THREE.MathUtils.smoothstep(Math.hypot(x, y), 0.5 * size, 1.3 * size);
  const hills: Terrain = (x, y) =>
    0.085 * size * fromStart(x, y) * (1 + Math.sin((2.6 * x) / size) * Math.cos((2.1 * y) / size));
  if (name === "hills") return hills;
  return (x) => {
    const tread = Math.abs(x / size) * 1.5;
    const level = Math.floor(tread) + THREE.MathUtils.smoothstep(tread % 1, 0.88, 1);
    return 0.04 * size * (4 - Math.abs((level % 8) - 4));
  };
}

const CELLS = 120;

/** The ground around the robot, with z up. */
export class TerrainModel extends THREE.Mesh<THREE.PlaneGeometry, THREE.MeshLambertMaterial> {
  private readonly cell: number;

  constructor(
    private readonly ground: Terrain,
    private readonly size: number,
  ) {
    const span = 12 * size;
    super(
      new THREE.PlaneGeometry(span, span, CELLS, CELLS),
      new THREE.MeshLambertMaterial({ map: gridTexture(), vertexColors: true }),
    );
    this.cell = span / CELLS;
    this.geometry.setAttribute("color", this.geometry.attributes.normal.clone());
    this.receiveShadow = true;
    this.frustumCulled = false;
    this.position.x = Infinity;
  }

  /** Moves by whole cells once the robot has gone some way, so that the ground seems to stay. */
  keepUnder({ x, y }: THREE.Vector3): void {
    const { position, geometry, cell, size } = this;
    if (Math.hypot(x - position.x, y - position.y) < size) return;
    position.set(Math.round(x / cell) * cell, Math.round(y / cell) * cell, 0);
    const { position: points, uv, color } = geometry.attributes;
    for (let i = 0; i < points.count; i++) {
      const [atX, atY] = [points.getX(i) + position.x, points.getY(i) + position.y];
      const height = this.ground(atX, atY);
      const shade = 0.8 + (14 * height) / size;
      points.setZ(i, height);
      uv.setXY(i, (5 * atX) / size, (5 * atY) / size);
      color.setXYZ(i, shade, shade, shade);
    }
    points.needsUpdate = uv.needsUpdate = color.needsUpdate = true;
    geometry.computeVertexNormals();
  }
}
