import {
  Box3,
  type BufferGeometry,
  type Camera,
  Color,
  type ColorRepresentation,
  type DataTexture,
  Frustum,
  Group,
  type Intersection,
  Matrix4,
  type Mesh,
  type Object3D,
  Ray,
  type Raycaster,
  Vector3,
} from "three";
import { indexOfName, invalid } from "../../error.js";
import { type CrowdLevel, type Figure, type Graph, Crowd as Figures } from "../../runtime/index.js";
import { type Nesting, rootInside } from "../../runtime/nesting.js";
import { headingOf, nestingOf } from "../heading.js";
import { type Part, Parts } from "./parts.js";
import { firstHit } from "./picking.js";
import { floatsFor, floatTexture } from "./textures.js";

export interface CrowdHit extends Intersection {
  figure: Figure;
}

export interface CrowdOptions {
  /** The most characters at once. */
  capacity: number;
  /** In order of distance. */
  levels?: readonly CrowdLevel[];
  /** Whether they run the graph's stages, such as foot IK and springs. */
  stages?: boolean;
}

/**
 * The texels of a character that is drawn: its position and its index; its heading's cosine and sine,
 * and whether it is in view; its tint; and then its morph weights, four to a texel.
 */
export const TEXELS = { place: 0, heading: 1, tint: 2, weights: 3 };

/** What the shaders read. */
export interface CrowdData {
  /** Three texels for each matrix, and `paletteSize` matrices for each character. */
  readonly palettes: DataTexture;
  readonly paletteSize: number;
  /** `instanceSize` texels for each character that is drawn. */
  readonly instances: DataTexture;
  readonly instanceSize: number;
}

/** What the user has given one character. */
interface Looks {
  tint: Color;
  /** In place of the graph's and the model's, where they are set. */
  weights: (number | undefined)[];
}

const WHITE = new Color();
const box = new Box3();
const frustum = new Frustum();
const matrix = new Matrix4();
const ray = new Ray();

/** Gives a geometry what it takes to draw a part, but for its morph targets, which the shaders have. */
export function shareGeometry<T extends BufferGeometry>(geometry: T, part: Part): T {
  const { index, attributes } = part;
  const { groups, drawRange } = part.mesh.geometry;
  return Object.assign(geometry, { index, groups, drawRange, attributes });
}

/** Of the archive's space at the model's origin, with the model's scale and rotation. */
function nestingIn(model: Object3D, space: Object3D): Nesting {
  for (let at: Object3D | null = space; at && at !== model.parent; at = at.parent) {
    const { scale, quaternion } = at;
    const isEven = Math.hypot(scale.x - scale.y, scale.z - scale.y) < 1e-4 * scale.y;
    if (!isEven || Math.hypot(quaternion.x, quaternion.z) > 1e-4)
      throw invalid(
        "a crowd's model must be upright, and have one positive scale for all axes; " +
          "tilt or stretch the crowd instead",
      );
  }
  const { position, heading, scale } = nestingOf(space, model);
  return {
    position: position.multiply(model.scale).applyQuaternion(model.quaternion),
    heading: heading + headingOf(model.quaternion),
    scale: scale * model.scale.y,
  };
}

/**
 * Draws copies of a model, each on its own state of a graph, with one instanced call for each mesh.
 * The model's visible meshes, materials, shadow flags, scale and rotation are copied as they are
 * at construction.
 */
export abstract class DrawnCrowd extends Group {
  /** The characters, without the drawing: listen to its `onEvent`. */
  readonly runtime: Figures;
  /** The archive's joints for which the model has no object. */
  readonly unbound: readonly string[];
  /** Metres outside the view within which a character is still drawn, for its shadow. */
  cullMargin = 0;
  /** How many characters the last update left to draw, also those within the margin. */
  drawn = 0;
  /** How many of those have their bounds in the camera's view. Without a camera, all. */
  inView = 0;

  /** @internal */
  protected readonly data: CrowdData;
  /** @internal */
  protected readonly instances: Float32Array;
  private readonly nesting: Nesting;
  /** Of its meshes, whose space is the module's. */
  private readonly stretch: Vector3;
  private readonly parts: Parts;
  private readonly meshes: Mesh[] = [];
  private readonly looks = new Map<Figure, Looks>();
  private readonly viewer = new Vector3();

  constructor(model: Object3D, graph: Graph, options: CrowdOptions) {
    super();
    const { archive, tracks } = graph;
    const binding = archive.bind(model);
    this.unbound = binding.unbound;
    const nesting = (this.nesting = nestingIn(model, binding.space));
    this.stretch = new Vector3().setScalar(nesting.scale);
    this.parts = new Parts(model, binding, tracks);
    this.runtime = new Figures(graph, { ...options, skin: this.parts.skin, nesting });

    const { capacity, paletteSize, handle } = this.runtime;
    const what = `a crowd of ${capacity}`;
    const instanceSize = TEXELS.weights + Math.ceil(this.parts.weights.length / 4);
    this.instances = new Float32Array(floatsFor(capacity * instanceSize, what));
    const first = archive.engine.call.crowd_palettes(handle) >>> 2;
    const end = first + floatsFor(3 * capacity * paletteSize, what);
    // Straight from the module's memory, whose views go blank whenever it grows.
    const get = () => archive.engine.f32.subarray(first, end);
    const palettes = floatTexture(get());
    Object.defineProperty(palettes.image, "data", { get });
    this.data = { palettes, paletteSize, instances: floatTexture(this.instances), instanceSize };
  }

  /** Removing one moves the last into its place. */
  get figures(): readonly Figure[] {
    return this.runtime.figures;
  }

  /** A new character at the crowd's origin. Its `place` is in the crowd's space. */
  addFigure(): Figure {
    return this.runtime.add().place(0, 0, 0, 0);
  }

  /** Returns whether it was in the crowd. */
  removeFigure(figure: Figure): boolean {
    this.looks.delete(figure);
    return this.runtime.remove(figure);
  }

  /** Multiplies the colour of all its materials. */
  tint(figure: Figure, color: ColorRepresentation): void {
    this.looksOf(figure).tint.set(color);
  }

  /** Sets its morph targets of this name, whatever the clips say. Null hands them back. */
  morph(figure: Figure, target: string, weight: number | null): void {
    const { weights } = this.parts;
    indexOfName([...new Set(weights.flatMap(({ name }) => name ?? []))], target, "morph target");
    const own = this.looksOf(figure).weights;
    weights.forEach(({ name }, i) => name === target && (own[i] = weight ?? undefined));
  }

  /** With a camera, levels of detail go by its distance, and characters out of view are culled. */
  update(seconds: number, camera?: Camera): void {
    const { runtime, instances, looks, data } = this;
    const { engine } = runtime.graph.archive;
    if (camera) this.lookFrom(camera);
    runtime.update(seconds, this.viewer);
    const { figures, handle } = runtime;
    const margin = camera
      ? this.cullMargin / (this.matrixWorld.getMaxScaleOnAxis() * this.nesting.scale)
      : 0;
    this.drawn = engine.call.crowd_cull(handle, figures.length, !!camera, margin);
    this.inView = 0;
    const sightings = engine.call.crowd_instances(handle) >>> 2;
    const memory = engine.f32;
    const hasWeights = this.parts.weights.length > 0;
    for (let i = 0, at = 0; i < this.drawn; i++, at += 4 * data.instanceSize) {
      // Its first two texels.
      for (let k = 0; k < 8; k++) instances[at + k] = memory[sightings + 8 * i + k];
      const index = instances[at + 4 * TEXELS.place + 3];
      this.inView += instances[at + 4 * TEXELS.heading + 2];
      const { r, g, b } = looks.get(figures[index])?.tint ?? WHITE;
      instances[at + 4 * TEXELS.tint] = r;
      instances[at + 4 * TEXELS.tint + 1] = g;
      instances[at + 4 * TEXELS.tint + 2] = b;
      if (hasWeights) this.weigh(index, instances, at + 4 * TEXELS.weights);
    }
    data.palettes.needsUpdate = data.instances.needsUpdate = true;
    this.draw(this.meshes);
  }

  /** Hits are on the posed triangles, and each has its `figure`. */
  override raycast(raycaster: Raycaster, hits: Intersection[]): void {
    const { figures, paletteSize } = this.runtime;
    const weights = new Float32Array(this.parts.weights.length);
    figures.forEach((figure, index) => {
      const { x, y, z, heading } = rootInside(this.nesting, figure);
      matrix.makeRotationY(heading).setPosition(x, y, z);
      const toWorld = this.matrixWorld.clone().scale(this.stretch).multiply(matrix);
      ray.copy(raycaster.ray).applyMatrix4(matrix.copy(toWorld).invert());
      if (!ray.intersectsBox(this.boundsOf(index))) return;
      this.weigh(index, weights, 0);
      const palettes = this.data.palettes.image.data as Float32Array;
      const palette = palettes.subarray(12 * paletteSize * index);
      const at = firstHit(ray, this.parts.all, { palette, weights })?.applyMatrix4(toWorld);
      const distance = at?.distanceTo(raycaster.ray.origin) ?? NaN;
      if (!at || distance < raycaster.near || distance > raycaster.far) return;
      const hit: CrowdHit = { distance, point: at, object: this, instanceId: index, figure };
      hits.push(hit);
    });
  }

  /** Frees what it made. The model's vertices and textures, and the graph, are the caller's. */
  override dispose(): void {
    // Older releases of three.js have none.
    (Group.prototype as Partial<Group>).dispose?.call(this);
    for (const mesh of this.meshes) {
      const { material, customDepthMaterial, customDistanceMaterial } = mesh;
      for (const one of [material, customDepthMaterial, customDistanceMaterial].flat())
        one?.dispose();
      mesh.geometry.dispose();
      (mesh as Partial<Mesh>).dispose?.();
    }
    for (const { morphs } of this.parts.all) morphs?.texture.dispose();
    this.data.palettes.dispose();
    this.data.instances.dispose();
    this.runtime.dispose();
  }

  /** @internal Has the meshes draw the first `drawn` of `instances`. */
  protected abstract draw(meshes: readonly Mesh[]): void;

  /** @internal For a renderer of the other kind, `make`'s meshes would be specks. */
  protected addMeshes(isForWebGpu: boolean, make: (part: Part) => Mesh): void {
    const onBeforeRender = (renderer: object) => {
      if ("backend" in renderer === isForWebGpu) return;
      const entry = isForWebGpu ? "three" : "webgpu";
      throw invalid(`for this renderer, import Crowd from "tarsus-motion/${entry}"`);
    };
    for (const part of this.parts.all) {
      const { name, castShadow, receiveShadow, renderOrder, layers } = part.mesh;
      const mesh = Object.assign(make(part), { name, castShadow, receiveShadow, renderOrder });
      mesh.scale.copy(this.stretch);
      mesh.layers.mask = layers.mask;
      // Its vertices are only where the shader puts them, so the crowd answers for it.
      Object.assign(mesh, { frustumCulled: false, raycast: () => {}, onBeforeRender });
      this.meshes.push(mesh);
      this.add(mesh);
    }
    this.draw(this.meshes);
  }

  private looksOf(figure: Figure): Looks {
    const looks = this.looks.get(figure) ?? { tint: new Color(), weights: [] };
    this.looks.set(figure, looks);
    return looks;
  }

  private weigh(index: number, out: Float32Array, at: number): void {
    const { weights } = this.parts;
    const own = this.looks.get(this.figures[index])?.weights;
    const tracks = this.runtime.tracks(index);
    for (let i = 0; i < weights.length; i++) {
      const { track, rest } = weights[i];
      out[at + i] = own?.[i] ?? (track < 0 ? rest : tracks[track]);
    }
  }

  private lookFrom(camera: Camera): void {
    this.updateWorldMatrix(true, false);
    camera.updateWorldMatrix(true, false);
    this.worldToLocal(this.viewer.setFromMatrixPosition(camera.matrixWorld));
    matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    frustum.setFromProjectionMatrix(
      matrix.multiply(this.matrixWorld).scale(this.stretch),
      camera.coordinateSystem,
      camera.reversedDepth,
    );
    const { call } = this.runtime.graph.archive.engine;
    for (let i = 0; i < frustum.planes.length; i++) {
      const { normal, constant } = frustum.planes[i];
      call.crowd_set_plane(this.runtime.handle, i, normal.x, normal.y, normal.z, constant);
    }
  }

  private boundsOf(index: number): Box3 {
    const bounds = this.runtime.bounds(index);
    box.min.fromArray(bounds, 0);
    box.max.fromArray(bounds, 3);
    return box;
  }
}
