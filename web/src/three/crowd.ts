import {
  Box3,
  BufferGeometry,
  type Camera,
  Color,
  type ColorRepresentation,
  DataTexture,
  DynamicDrawUsage,
  FloatType,
  Frustum,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Intersection,
  Matrix4,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  type Object3D,
  Ray,
  type Raycaster,
  RGBAFormat,
  Vector3,
} from "three";
import { TEXTURE_WIDTH } from "../runtime/crowd.js";
import { type CrowdLevel, type Figure, type Graph, Crowd as Figures } from "../runtime/index.js";
import { bindJoints, unboundIn } from "./binding.js";
import { forCrowd, type PaletteUniforms } from "./materials.js";
import { type Part, Parts } from "./parts.js";
import { firstHit } from "./picking.js";

export interface CrowdHit extends Intersection {
  figure: Figure;
}

const WHITE = new Color();
const box = new Box3();
const frustum = new Frustum();
const matrix = new Matrix4();
const point = new Vector3();
const ray = new Ray();

function dynamic(capacity: number, size: number): InstancedBufferAttribute {
  return new InstancedBufferAttribute(new Float32Array(capacity * size), size).setUsage(
    DynamicDrawUsage,
  );
}

function placementOf(figure: Figure): Matrix4 {
  return matrix.makeRotationY(figure.heading).setPosition(figure.x, figure.y, figure.z);
}

/**
 * Draws copies of a model, each on its own state of a graph, with one instanced call for each mesh.
 * The model's visible meshes, materials and shadow flags are copied as they are at construction.
 */
export class Crowd extends Group {
  /** The characters, without the drawing: listen to its `onEvent`. */
  readonly runtime: Figures;
  /** The archive's joints for which the model has no object. */
  readonly unbound: readonly string[];
  /** Metres outside the view within which a character is still drawn, for its shadow. */
  cullMargin = 0;
  /** How many characters the last update left to draw. */
  drawn = 0;

  private readonly parts: Parts;
  private readonly meshes: InstancedMesh[];
  private readonly texture: DataTexture;
  private readonly tints = new Map<Figure, Color>();
  private readonly placements: InstancedBufferAttribute;
  private readonly colors: InstancedBufferAttribute;
  private readonly indices: InstancedBufferAttribute;
  private readonly viewer = new Vector3();

  constructor(
    model: Object3D,
    graph: Graph,
    options: { capacity: number; levels?: readonly CrowdLevel[]; stages?: boolean },
  ) {
    super();
    const objects = bindJoints(model, graph.archive);
    this.unbound = unboundIn(objects, graph.archive);
    this.parts = new Parts(model, objects);
    this.runtime = new Figures(graph, { ...options, skin: this.parts.skin });

    const texels = new Float32Array(this.runtime.palettes.buffer);
    this.texture = new DataTexture(
      texels,
      TEXTURE_WIDTH,
      texels.length / 4 / TEXTURE_WIDTH,
      RGBAFormat,
      FloatType,
    );
    this.placements = dynamic(options.capacity, 16);
    this.colors = dynamic(options.capacity, 3);
    this.indices = dynamic(options.capacity, 1);
    const uniforms = {
      tarsusPalettes: { value: this.texture },
      tarsusPaletteSize: { value: this.runtime.paletteSize },
    };
    this.meshes = this.parts.all.map((part) => this.instance(part, uniforms));
    for (const mesh of this.meshes) this.add(mesh);
  }

  /** Removing one moves the last into its place. */
  get figures(): readonly Figure[] {
    return this.runtime.figures;
  }

  /** A new character at the crowd's origin. Its `place` is in the crowd's space. */
  addFigure(): Figure {
    return this.runtime.add();
  }

  /** Returns whether it was in the crowd. */
  removeFigure(figure: Figure): boolean {
    this.tints.delete(figure);
    return this.runtime.remove(figure);
  }

  /** Multiplies the colour of all its materials. */
  tint(figure: Figure, color: ColorRepresentation): void {
    this.tints.set(figure, (this.tints.get(figure) ?? new Color()).set(color));
  }

  /** With a camera, levels of detail go by its distance, and characters out of view are culled. */
  update(seconds: number, camera?: Camera): void {
    if (camera) this.lookFrom(camera);
    this.runtime.update(seconds, this.viewer);
    const { figures } = this.runtime;
    const placements = this.placements.array;
    const colors = this.colors.array;
    let drawn = 0;
    for (let index = 0; index < figures.length; index++) {
      const placement = placementOf(figures[index]);
      if (camera && !this.isInView(index, placement)) continue;
      // Not by three.js's toArray, which sees every kind of array and is several times slower.
      const { elements } = placement;
      for (let i = 0; i < 16; i++) placements[16 * drawn + i] = elements[i];
      const { r, g, b } = this.tints.get(figures[index]) ?? WHITE;
      colors[3 * drawn] = r;
      colors[3 * drawn + 1] = g;
      colors[3 * drawn + 2] = b;
      this.indices.array[drawn++] = index;
    }
    this.drawn = drawn;
    for (let i = 0; i < this.meshes.length; i++) this.meshes[i].count = drawn;
    this.texture.needsUpdate = true;
    this.placements.needsUpdate = this.colors.needsUpdate = this.indices.needsUpdate = true;
  }

  /** Hits are on the posed triangles, and each has its `figure`. */
  override raycast(raycaster: Raycaster, hits: Intersection[]): void {
    const { figures, palettes, paletteSize } = this.runtime;
    figures.forEach((figure, index) => {
      const toWorld = this.matrixWorld.clone().multiply(placementOf(figure));
      ray.copy(raycaster.ray).applyMatrix4(matrix.copy(toWorld).invert());
      if (!ray.intersectsBox(this.boundsOf(index))) return;
      const at = firstHit(
        ray,
        this.parts.all,
        palettes.subarray(12 * paletteSize * index),
      )?.applyMatrix4(toWorld);
      const distance = at?.distanceTo(raycaster.ray.origin) ?? NaN;
      if (!at || distance < raycaster.near || distance > raycaster.far) return;
      const hit: CrowdHit = { distance, point: at, object: this, instanceId: index, figure };
      hits.push(hit);
    });
  }

  /** Frees what it made. The model's vertices and textures, and the graph, are the caller's. */
  override dispose(): void {
    super.dispose();
    for (const mesh of this.meshes) {
      for (const material of [
        mesh.material,
        mesh.customDepthMaterial,
        mesh.customDistanceMaterial,
      ].flat())
        material?.dispose();
      mesh.geometry.dispose();
      mesh.dispose();
    }
    this.texture.dispose();
    this.runtime.dispose();
  }

  private instance(part: Part, uniforms: PaletteUniforms): InstancedMesh {
    const { geometry: source, material, castShadow, receiveShadow, name, renderOrder } = part.mesh;
    const geometry = Object.assign(new BufferGeometry(), {
      index: source.index,
      groups: source.groups,
      attributes: { ...source.attributes, tarsusFigure: this.indices },
    });
    const copies = Array.isArray(material)
      ? material.map((one) => forCrowd(one, part, uniforms))
      : forCrowd(material, part, uniforms);
    return Object.assign(new InstancedMesh(geometry, copies, 0), {
      name,
      castShadow,
      receiveShadow,
      renderOrder,
      frustumCulled: false,
      instanceMatrix: this.placements,
      instanceColor: this.colors,
      customDepthMaterial: forCrowd(new MeshDepthMaterial(), part, uniforms),
      customDistanceMaterial: forCrowd(new MeshDistanceMaterial(), part, uniforms),
      // Its vertices are only where the shader puts them, so the crowd answers for it.
      raycast: () => {},
    });
  }

  private lookFrom(camera: Camera): void {
    this.updateWorldMatrix(true, false);
    camera.updateWorldMatrix(true, false);
    this.worldToLocal(this.viewer.setFromMatrixPosition(camera.matrixWorld));
    frustum.setFromProjectionMatrix(
      matrix
        .multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
        .multiply(this.matrixWorld),
    );
  }

  private boundsOf(index: number): Box3 {
    const bounds = this.runtime.bounds(index);
    box.min.fromArray(bounds, 0);
    box.max.fromArray(bounds, 3);
    return box;
  }

  private isInView(index: number, placement: Matrix4): boolean {
    if (frustum.containsPoint(point.setFromMatrixPosition(placement))) return true;
    return frustum.intersectsBox(
      this.boundsOf(index).applyMatrix4(placement).expandByScalar(this.cullMargin),
    );
  }
}
