// A graph as an object, with the keys of a graph in TOML. Times are in seconds.

type OneOrMore<T> = T | readonly T[];

export interface ClipDescription {
  clip: string;
  from?: number;
  to?: number;
  close?: boolean;
  speed?: number;
  mirror?: boolean;
  events?: Record<string, OneOrMore<number>>;
  /** The times at which each opens and closes. It fires `name_on` and `name_off`. */
  windows?: Record<string, readonly number[]>;
  /** For motion matching: names for the whole clip, or the times at which each begins and ends. */
  tags?: OneOrMore<string> | Record<string, readonly number[]>;
}

/** A state of motion matching. `mirror`, beside these, says whether mirror images are matched. */
export interface MatchDescription {
  /** "*" in a name stands for any text, and a leading "!" leaves clips out. */
  match: string | readonly (string | ClipDescription)[];
  /** The parameters with the wanted velocity along the world's x and z. */
  velocity?: readonly string[];
  facing?: readonly string[];
  path?: readonly string[];
  only?: OneOrMore<string>;
  favour?: OneOrMore<string>;
  joints?: OneOrMore<string>;
  hips?: string;
  weights?: Partial<Record<"position" | "velocity" | "hips" | "path" | "facing", number>>;
  response?: number;
  interval?: number;
  seconds?: number;
  rate?: number;
}

export interface BlendDescription {
  clips: readonly (string | ((ClipDescription | BlendDescription) & { at?: OneOrMore<number> }))[];
  blend?: OneOrMore<string>;
}

export interface StateDescription
  extends
    Partial<ClipDescription>,
    Partial<BlendDescription>,
    Partial<MatchDescription>,
    MachineDescription {
  name?: string;
  wrap?: "loop" | "clamp" | "ping-pong";
  speed_by?: string;
  root_motion?: boolean;
}

export interface TransitionDescription {
  from?: OneOrMore<string>;
  to: string;
  when?: string;
  seconds?: number;
  inertial?: boolean;
  sync?: boolean;
  interruptible?: boolean;
  offset?: number;
  curve?: "smooth" | "linear" | "ease-in" | "ease-out";
}

export interface MachineDescription {
  state?: OneOrMore<StateDescription>;
  transition?: OneOrMore<TransitionDescription>;
}

export interface LayerDescription extends MachineDescription {
  name?: string;
  joints?: OneOrMore<string>;
  except?: OneOrMore<string>;
  weight?: number;
  weight_by?: string;
  additive?: boolean;
  space?: "local" | "model";
}

export interface SpringChainDescription {
  root?: OneOrMore<string>;
  joints?: OneOrMore<string>;
  stiffness?: number;
  drag?: number;
  gravity?: number;
  gravity_direction?: readonly number[];
  radius?: number;
  limit_degrees?: number;
  center?: string;
  colliders?: OneOrMore<string>;
}

export interface ColliderDescription {
  joint?: string;
  name?: string;
  offset?: readonly number[];
  radius?: number;
  tail?: readonly number[];
  normal?: readonly number[];
  inside?: boolean;
}

export interface GraphDescription extends MachineDescription {
  parameters?: Record<
    string,
    | number
    | boolean
    | "trigger"
    | { value?: number; smoothing?: number }
    | { trigger: true; wait?: number }
  >;
  turn?: string;
  layer?: OneOrMore<LayerDescription>;
  look?: {
    joints: OneOrMore<string>;
    forward?: readonly number[];
    limit_degrees?: number;
    smoothing?: number;
  };
  springs?: {
    chain?: OneOrMore<SpringChainDescription>;
    collider?: OneOrMore<ColliderDescription>;
    from_archive?: boolean;
  };
  feet?: {
    legs?: readonly { ankle: string; toe?: string; knee?: string; hip?: string }[];
    align?: number;
    lean?: number;
    stretch?: number;
  };
}
