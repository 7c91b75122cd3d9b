import type { Object3D } from "three";

/** What `nameNodes` needs of the result of GLTFLoader. */
export interface LoadedGltf {
  parser: { associations: Map<object, { nodes?: number }> };
}

/** Gives nodes that have no name the one that Tarsus knows them by. Call it before cloning. */
export function nameNodes({ parser }: LoadedGltf): void {
  for (const [object, place] of parser.associations) {
    const { userData, isObject3D } = object as Object3D;
    if (isObject3D && place?.nodes !== undefined) userData.name ||= `node_${place.nodes}`;
  }
}
