import { AnimationClip, type Object3D, PropertyBinding } from "three";
import type { Sampler } from "../clips/sampler.js";
import { indexOfName, invalid } from "../error.js";
import type { Archive } from "../runtime/index.js";
import { fill, PackedClip, type Targets } from "./tracks.js";

/** The clips of an archive that was opened by itself, as AnimationClips for one model. */
export class ArchiveClips {
  readonly unbound: readonly string[];
  private readonly sampler: Sampler;
  private readonly targets: Targets;
  private readonly clips: AnimationClip[] = [];

  constructor(
    root: Object3D,
    private readonly archive: Archive,
  ) {
    if (!archive.bind) throw invalid("this is not an Archive; if it is a promise, await it first");
    const { objects, unbound, morphed, sampler } = archive.bind(root);
    const prefixOf = (object: Object3D) => {
      const { name, uuid } = object;
      const isPlain = name !== "" && name === PropertyBinding.sanitizeNodeName(name);
      return isPlain && PropertyBinding.findNode(root, name) === object ? name : uuid;
    };
    this.unbound = unbound;
    this.sampler = sampler;
    this.targets = {
      joints: objects.map((object) => object && prefixOf(object)),
      morphs: morphed.map(({ mesh, tracks }) => ({ name: prefixOf(mesh), tracks })),
    };
  }

  find(name: string): AnimationClip | undefined {
    const { names } = this.sampler;
    // Each library has its own name for a clip that the file leaves without one.
    const own = names.includes(name) ? name : name.replace(/^animation_(?=\d+$)/, "clip_");
    return names.includes(own) ? this.get(own) : undefined;
  }

  /** Throws if there is none. */
  get(name: string): AnimationClip {
    const index = indexOfName(this.sampler.names, name, "clip");
    return (this.clips[index] ??= fill(
      new AnimationClip(name, 0, []),
      new PackedClip(this.sampler, index, this.targets),
      this.archive.variationsOf(index),
    ));
  }
}
