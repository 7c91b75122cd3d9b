import { Resource } from "../instance.js";
import type { Handle } from "../message.js";
import { type ClipEngine, textAt } from "./engine.js";

/** A pose holds eight joints side by side, so a joint's numbers lie this far apart. */
export const LANES = 8;

/** Seconds by which a step comes before its source's key. */
const STEP_LEAD = 1e-5;

/** A multiple of 24, 25, 30, 60, 90 and 120. */
const FRAME_RATES = 1800;

/** Of translation, rotation and scale: the first of its numbers among a joint's ten. */
const FIRST_NUMBERS = [4, 0, 7];

export interface ClipEvent {
  readonly time: number;
  readonly name: string;
}

/** Linear keys that play as a clip does: their times, and where to sample the clip for each. */
export interface Keys {
  times: Float32Array;
  samples: number[];
}

const counted = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));

/**
 * An archive's times are fractions of a duration that was rounded. Each goes back to the nearest
 * single float to its frame, as its source had it, since `subclip` chooses keys by that last bit.
 */
function onFrames(times: number[]): Float32Array {
  const frameOf = (time: number) => Math.round(time * FRAME_RATES) / FRAME_RATES;
  return Float32Array.from(times, (time) =>
    Math.abs(frameOf(time) - time) < 2e-7 * time ? frameOf(time) : time,
  );
}

/** Samples an archive's clips into one pose in the module's memory, which it keeps alive. */
export class Sampler extends Resource<"Sampler"> {
  readonly names: readonly string[];
  private readonly pose: number;

  constructor(
    readonly engine: ClipEngine,
    archive: Handle<"Archive">,
    /** For each joint its parent's index, or -1. */
    readonly parents: readonly number[],
  ) {
    const { call } = engine;
    super(engine, call.sampler_create(archive));
    this.pose = call.sampler_pose(this.handle) >>> 2;
    this.names = counted(call.clip_count(this.handle), (clip) =>
      textAt(engine, call.clip_name(this.handle, clip)),
    );
  }

  /** Where a joint's translation (0), rotation (1) or scale (2) starts in what `sample` returns. */
  placeOf(joint: number, property: number): number {
    const slot = this.engine.call.joint_slot(this.handle, joint);
    const lane = slot % LANES;
    return this.pose + 10 * (slot - lane) + LANES * FIRST_NUMBERS[property] + lane;
  }

  /** Valid until the module is next called. */
  sample(clip: number, time: number): Float32Array {
    this.engine.call.sampler_sample(this.handle, clip, time);
    return this.engine.f32;
  }

  /** The same for the rest pose. */
  rest(): Float32Array {
    this.engine.call.sampler_reset(this.handle);
    return this.engine.f32;
  }

  /** Gives the number at a place that a clip has at all of these times, or NaN if it changes. */
  constantsOf(clip: number, times: readonly number[]): (place: number) => number {
    const { pose } = this;
    const end = pose + 10 * LANES * Math.ceil(this.parents.length / LANES);
    const constants = this.sample(clip, 0).slice(pose, end);
    for (const time of times) {
      const numbers = this.sample(clip, time);
      for (let i = pose; i < end; i++)
        if (numbers[i] !== constants[i - pose]) constants[i - pose] = NaN;
    }
    return (place) => constants[place - pose];
  }

  /** The values of `tracksOf`, valid for as long. */
  sampleTracks(clip: number, time: number): Float32Array {
    const first = this.engine.call.sampler_tracks(this.handle, clip, time) >>> 2;
    return this.engine.f32.subarray(first);
  }

  durationOf(clip: number): number {
    return this.engine.call.clip_duration(this.handle, clip);
  }

  isKeyed(clip: number, joint: number, property: number): boolean {
    return this.engine.call.clip_is_keyed(this.handle, clip, joint, property) === 1;
  }

  tracksOf(clip: number): string[] {
    const { engine, handle } = this;
    return counted(engine.call.track_count(handle, clip), (track) =>
      textAt(engine, engine.call.track_name(handle, clip, track)),
    );
  }

  eventsOf(clip: number): ClipEvent[] {
    const { engine, handle } = this;
    return counted(engine.call.event_count(handle, clip), (event) => ({
      time: Math.fround(engine.call.event_time(handle, clip, event)),
      name: textAt(engine, engine.call.event_name(handle, clip, event)),
    }));
  }

  keysOf(clip: number): Keys {
    const { handle } = this;
    const { call } = this.engine;
    const duration = this.durationOf(clip);
    const rows = counted(call.keys_list(handle, clip), (key) => call.key_time(handle, key));
    const times: number[] = [];
    const samples: number[] = [];
    const add = (time: number, sample = time) => {
      times.push(time);
      samples.push(sample);
    };
    rows.forEach((time, key) => {
      if (!call.key_steps(handle, key)) return add(time);
      const next = rows[key + 1] ?? duration;
      add(time, time - Math.min(STEP_LEAD, time - rows[key - 1]) / 4);
      add(time, time + Math.min(STEP_LEAD, next - time) / 4);
      // Also at the source's own time, by which `subclip` chooses.
      if (next - time > 2 * STEP_LEAD) add(time + STEP_LEAD);
    });
    if (times[times.length - 1] < duration) add(duration);
    return { times: onFrames(times), samples };
  }
}
