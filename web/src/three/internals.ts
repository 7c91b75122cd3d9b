// The members of three's mixer and actions that Mixer leans on. They are private there, and the same
// from r170 on; the tests run on the first release and the last.

import type { AnimationAction, AnimationClip, Interpolant, Object3D } from "three";

/** What an action does with each of its tracks in an update. */
export interface Binding {
  useCount: number;
  referenceCount: number;
  accumulate(accumulator: number, weight: number): void;
  accumulateAdditive(weight: number): void;
}

export interface ActionInternals extends AnimationAction {
  _clip: AnimationClip;
  _loopCount: number;
  _interpolants: { evaluate(time: number): unknown }[];
  _interpolantSettings: object;
  _propertyBindings: Binding[];
  _updateTime(seconds: number): number;
}

export interface MixerInternals {
  _actions: ActionInternals[];
  _bindAction(action: ActionInternals, prototype: null): void;
  _isActiveAction(action: ActionInternals): boolean;
  _activateAction(action: ActionInternals): void;
  _deactivateAction(action: ActionInternals): void;
  _removeInactiveBindingsForAction(action: ActionInternals): void;
  _addInactiveBinding(binding: { apply(): void }, root: Object3D["uuid"], name: string): void;
  _lendBinding(binding: { apply(): void }): void;
}

export interface TrackInternals {
  createInterpolant(result: Float64Array): Interpolant & { settings?: object };
}
