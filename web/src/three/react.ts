/** @module tarsus-motion/react */

// Hooks for react-three-fiber.

import { useFrame, useLoader } from "@react-three/fiber";
import { type RefObject, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type AnimationAction, type AnimationClip, Object3D } from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { tarsusPlugin } from "./loader.js";
import { Mixer } from "./mixer.js";

export interface Animations<Root extends Object3D> {
  /** For the object that the clips move, if no root was given. */
  ref: RefObject<Root | null>;
  clips: readonly AnimationClip[];
  names: string[];
  /** By name. Each is null until the root is mounted. */
  actions: Readonly<Record<string, AnimationAction | null>>;
  mixer: Mixer;
}

/** Its root is not mounted when it is made, and may change. */
class RefMixer extends Mixer {
  ref: RefObject<Object3D | null> | undefined;

  constructor() {
    super(new Object3D());
  }

  override getRoot(): Object3D {
    return this.ref?.current ?? (super.getRoot() as Object3D);
  }
}

type Extend = (loader: GLTFLoader) => void;

const extended = (more?: Extend) => (loader: GLTFLoader) => {
  loader.register(tarsusPlugin);
  more?.(loader);
};

/** Loads a GLB, packed or not, and suspends until it is there. `extend` may set decoders or plug-ins. */
export function useModel(url: string, extend?: Extend): GLTF {
  return useLoader(GLTFLoader, url, extended(extend));
}

useModel.preload = (url: string, extend?: Extend): void =>
  useLoader.preload(GLTFLoader, url, extended(extend));

/** drei's `useAnimations`, on a Mixer. */
export function useAnimations<Root extends Object3D>(
  clips: readonly AnimationClip[],
  root?: RefObject<Root | null | undefined> | Root,
): Animations<Root> {
  const own = useRef<Root>(null);
  const ref = useMemo(
    () => (root && "isObject3D" in root ? { current: root } : (root ?? own)),
    [root],
  ) as RefObject<Root | null>;
  const [mixer] = useState(() => new RefMixer());
  useLayoutEffect(() => void (mixer.ref = ref), [mixer, ref]);

  // A list that is written in place, as `[walk, run]`, is a new one in each render.
  const key = clips.map(({ uuid, name }) => uuid + name).join();
  const animations = useMemo(() => {
    const actions = {};
    for (const clip of clips) {
      const get = () => ref.current && mixer.clipAction(clip, ref.current);
      Object.defineProperty(actions, clip.name, { enumerable: true, configurable: true, get });
    }
    return { ref, clips, names: clips.map(({ name }) => name), actions, mixer };
  }, [key, mixer, ref]);

  useFrame((_, seconds) => mixer.update(seconds));
  useEffect(() => () => mixer.dispose(), [animations, mixer]);
  return animations;
}
