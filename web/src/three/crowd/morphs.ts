import { type DataTexture, type Mesh, Vector3 } from "three";
import { floatsFor, floatTexture } from "./textures.js";

/** One weight of each character. */
export interface Weight {
  /** The target's name, if it has one. */
  name: string | undefined;
  /** Its index among the graph's tracks, or -1. */
  track: number;
  /** What the model had, for a weight that no track drives. */
  rest: number;
}

const offset = new Vector3();
const base = new Vector3();

/** The morph targets of one mesh. */
export class Morphs {
  readonly count: number;
  /** For each vertex and then each target, a texel for the position's offset and one for the normal's. */
  readonly texture: DataTexture;
  private readonly offsets: Float32Array;

  constructor(
    { geometry, morphTargetInfluences = [], name }: Mesh,
    /** Where its weights start among a character's. */
    readonly first: number,
  ) {
    const vertices = geometry.attributes.position.count;
    this.count = morphTargetInfluences.length;
    this.offsets = new Float32Array(
      floatsFor(2 * vertices * this.count, `the morph targets of '${name}'`),
    );
    (["position", "normal"] as const).forEach((kind, texel) =>
      geometry.morphAttributes[kind]?.slice(0, this.count).forEach((attribute, target) => {
        for (let vertex = 0; vertex < vertices; vertex++) {
          offset.fromBufferAttribute(attribute, vertex);
          if (!geometry.morphTargetsRelative)
            offset.sub(base.fromBufferAttribute(geometry.attributes[kind], vertex));
          offset.toArray(this.offsets, 4 * (2 * (vertex * this.count + target) + texel));
        }
      }),
    );
    this.texture = floatTexture(this.offsets);
  }

  /** Valid until the next call. */
  offsetOf(vertex: number, target: number): Vector3 {
    return offset.fromArray(this.offsets, 8 * (vertex * this.count + target));
  }
}
