// What an action passes on its way through its clip: the clip's events, and its root motion.

import { LoopOnce, LoopPingPong, type Object3D } from "three";
import type { ClipEvent } from "../clips/sampler.js";
import type { ActionInternals } from "./internals.js";
import type { Timing } from "./tracks.js";

/** Metres, and radians about +y. */
export interface Step {
  x: number;
  y: number;
  z: number;
  heading: number;
}

/** Lengthens `step` by the way that the archive's clip takes between two of its times. */
export type Travel = (from: number, to: number, step: Step, root: Object3D) => void;

/** A leap of more laps than this is a seek, and passes nothing. */
const MOST_LAPS = 1000;

/** Follows the clock of one action. */
export class Progress {
  /** Since they were last taken. */
  readonly passed: string[] = [];
  readonly step: Step = { x: 0, y: 0, z: 0, heading: 0 };
  private lastWeight = 0;

  constructor(
    readonly action: ActionInternals,
    private readonly events: readonly ClipEvent[],
    private readonly timing: Timing,
    readonly travel: Travel | undefined,
  ) {
    const updateTime = action._updateTime.bind(action);
    action._updateTime = (seconds) => {
      this.lastWeight = action.getEffectiveWeight();
      this.follow(seconds);
      return updateTime(seconds);
    };
  }

  /** An action that has just ended has no weight, but had some on its way there. */
  get weight(): number {
    return this.action.enabled ? this.action.getEffectiveWeight() : this.lastWeight;
  }

  /** Lap by lap, as the action is about to. */
  private follow(seconds: number): void {
    const { loop, repetitions, _loopCount: count, _clip: clip } = this.action;
    const { duration } = clip;
    if (seconds === 0 || !(Math.abs(seconds) <= MOST_LAPS * duration)) return;
    let from = Math.min(Math.max(this.action.time, 0), duration);
    // A loop that starts backwards from 0 has its first lap still before it.
    let lap = seconds > 0 ? Math.max(count, 0) : count;
    let isEntering = count < 0 && (seconds > 0 || from > 0);
    for (let left = seconds; ; isEntering = loop !== LoopPingPong) {
      const wanted = from + left;
      const to = Math.min(Math.max(wanted, 0), duration);
      const isPong = loop === LoopPingPong && (lap & 1) === 1;
      this.pass(isPong ? duration - from : from, isPong ? duration - to : to, isEntering);
      const wraps = wanted >= duration || wanted < 0;
      if (!wraps || loop === LoopOnce || ++lap >= repetitions) return;
      left = wanted - to;
      from = seconds > 0 ? 0 : duration;
      if (left === 0 && loop === LoopPingPong) return;
    }
  }

  /** An event at `from` counts only on entering the clip there. */
  private pass(from: number, to: number, isEntering: boolean): void {
    const { events } = this;
    const { rate, start } = this.timing;
    for (let i = 0; i < events.length; i++) {
      const { time: own, name } = events[to < from ? events.length - 1 - i : i];
      const time = Math.fround(rate * own + start);
      if (time === from ? isEntering : (time - from) * (to - time) >= 0) this.passed.push(name);
    }
    this.travel?.((from - start) / rate, (to - start) / rate, this.step, this.action.getRoot());
  }
}
