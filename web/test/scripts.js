// Seeded random scripts over the documented API of AnimationMixer and AnimationAction.

import {
  AdditiveAnimationBlendMode,
  AnimationClip,
  AnimationUtils,
  BooleanKeyframeTrack,
  InterpolateDiscrete,
  InterpolateSmooth,
  LoopOnce,
  LoopPingPong,
  LoopRepeat,
  NormalAnimationBlendMode,
  NumberKeyframeTrack,
  PropertyBinding,
  QuaternionKeyframeTrack,
  VectorKeyframeTrack,
} from "three";

/** One side of a comparison: the same seed makes the same calls on any mixer. */
export class Script {
  /** Events, and all that the calls returned. */
  log = [];
  clips = [];
  actions = [];

  constructor(seed, mixer, roots, animations) {
    Object.assign(this, { seed, mixer, roots, animations });
    this.bones = roots[0].getObjectsByProperty("isBone", true).map(({ name }) => name);
    for (let i = 0; i < 5; i++) this.clips.push(this.makeClip());
    for (const type of ["finished", "loop"]) {
      mixer.addEventListener(type, ({ action, direction, loopDelta }) => {
        this.log.push([type, this.actions.indexOf(action), direction, loopDelta]);
        if (this.random() < 0.3) this.pick(ON_ACTIONS)(this, action);
      });
    }
  }

  /** Park and Miller's generator. */
  random() {
    this.seed = (this.seed * 48271) % 2147483647;
    return this.seed / 2147483647;
  }

  between = (low, high) => low + (high - low) * this.random();
  pick = (list) => list[Math.floor(this.random() * list.length)];
  coin = () => this.random() < 0.5;
  numbers = (length, size) => Array.from({ length }, () => this.between(-size, size));

  makeClip() {
    return this.pick(CLIPS)(this, this.pick(this.animations));
  }

  action() {
    const blendMode = this.random() < 0.1 ? AdditiveAnimationBlendMode : undefined;
    const root = this.random() < 0.2 ? this.pick(this.roots) : undefined;
    const clip = this.pick(this.clips);
    // A whole clip added to itself doubles every scale, until a millimetre means nothing.
    const mode = clip.tracks.some(({ name }) => name.endsWith(".scale")) ? undefined : blendMode;
    const action = this.mixer.clipAction(clip, root, mode);
    if (!this.actions.includes(action)) this.actions.push(action);
    this.log.push([this.actions.indexOf(action), action.getClip() === clip, action.blendMode]);
    this.log.push([this.roots.indexOf(action.getRoot()), action.getMixer() === this.mixer]);
    return action;
  }

  frame() {
    while (this.random() < 0.3) {
      if (this.random() < 0.15) this.pick(ON_MIXERS)(this, this.mixer);
      else this.pick(ON_ACTIONS)(this, this.random() < 0.3 ? this.action() : this.known());
    }
    this.mixer.update(this.pick([1 / 60, 1 / 60, 1 / 30, 0, 0.25, this.between(0, 0.1)]));
    for (const action of this.actions) {
      const { time, timeScale, weight, paused, enabled } = action;
      this.log.push([time, timeScale, weight, paused, enabled, this.mixer.time]);
      this.log.push([action.isRunning(), action.isScheduled()]);
      this.log.push([action.getEffectiveWeight(), action.getEffectiveTimeScale()]);
    }
  }

  known() {
    return this.pick(this.actions) ?? this.action();
  }

  /** Whether a scheduled action has a track for it, in which case the user's value may not last. */
  isKeyed(object) {
    return this.actions.some(
      (action) =>
        action.isScheduled() &&
        action.getClip().tracks.some(({ name }) => name.startsWith(`${object.name}.`)),
    );
  }
}

const nodeOf = ({ name }) => PropertyBinding.parseTrackName(name).nodeName;

function turns(script, count) {
  return Array.from({ length: count }, () => {
    const numbers = [...script.numbers(3, 0.6), 1];
    return numbers.map((number) => number / Math.hypot(...numbers));
  }).flat();
}

const CLIPS = [
  (_, clip) => clip,
  (_, clip) => clip,
  (_, clip) => clip.clone(),
  (_, clip) => AnimationUtils.makeClipAdditive(clip.clone()),
  (script, clip) =>
    AnimationUtils.makeClipAdditive(clip.clone(), 3, script.pick(script.animations)),
  (script, clip) => AnimationUtils.subclip(clip, "part", 0, Math.floor(script.between(3, 20))),
  (script, clip) => {
    const kept = script.bones.filter(script.coin);
    const tracks = clip.tracks.filter((track) => kept.includes(nodeOf(track)));
    return new AnimationClip("some bones", clip.duration, tracks);
  },
  (script, clip) => {
    const [turning, moving] = [clip, script.pick(script.animations)].map(({ tracks }, i) =>
      tracks.filter(({ name }) => name.endsWith(i ? ".position" : ".quaternion")),
    );
    return new AnimationClip("spliced", script.between(0.2, 2), [...turning, ...moving]);
  },
  (script, clip) => {
    const copy = clip.clone();
    script.pick(copy.tracks).setInterpolation(InterpolateDiscrete);
    script.pick(copy.tracks).scale(0.5);
    copy.tracks.push(script.pick(copy.tracks).clone());
    return copy;
  },
  (script) => {
    const bone = () => script.pick(script.bones);
    const times = [0, 0.4, 0.7, 1.1];
    const tracks = [
      new VectorKeyframeTrack(
        `${bone()}.position`,
        times,
        script.numbers(12, 0.01),
        InterpolateSmooth,
      ),
      new QuaternionKeyframeTrack(`${bone()}.quaternion`, times, turns(script, 4)),
      new VectorKeyframeTrack(".position", times, script.numbers(12, 1)),
      new NumberKeyframeTrack(".rotation[y]", times, script.numbers(4, 3)),
      new BooleanKeyframeTrack(`${bone()}.visible`, times, [true, false, true, false]),
    ];
    return new AnimationClip("by hand", -1, tracks);
  },
];

const ON_ACTIONS = [
  (_, action) => action.play(),
  (_, action) => action.play(),
  (_, action) => action.reset().play(),
  (_, action) => action.reset().play(),
  (_, action) => action.stop(),
  (script, action) => action.fadeIn(script.between(0, 1)).play(),
  (script, action) => action.fadeOut(script.between(0, 1)),
  (script, action) => action.crossFadeTo(script.action().reset().play(), 0.4, script.coin()),
  (script, action) => action.play().crossFadeFrom(script.known(), 0.7, script.coin()),
  (script, action) => action.halt(script.between(0, 1)),
  (script, action) => action.warp(script.between(0.2, 2), script.between(-1, 2), 0.5),
  (script, action) => action.setDuration(script.between(0.2, 3)),
  (script, action) => action.setEffectiveWeight(script.between(0, 1.5)),
  (script, action) => action.setEffectiveTimeScale(script.between(-2, 3)),
  (script, action) =>
    action.setLoop(
      script.pick([LoopOnce, LoopRepeat, LoopPingPong]),
      script.pick([1, 2, Infinity]),
    ),
  (script, action) => action.startAt(script.mixer.time + script.between(-0.2, 0.5)).play(),
  (_, action) => action.stopFading(),
  (_, action) => action.stopWarping(),
  (script, action) => action.syncWith(script.known()),
  (script, action) => (action.time = script.between(-0.1, 2)),
  (script, action) => (action.weight = script.between(0, 1)),
  (script, action) => (action.timeScale = script.between(0.1, 2)),
  (script, action) => (action.paused = script.coin()),
  (script, action) => (action.enabled = script.coin()),
  (script, action) => (action.clampWhenFinished = script.coin()),
  (script, action) => (action.zeroSlopeAtStart = action.zeroSlopeAtEnd = script.coin()),
  (_, action) => (action.blendMode = NormalAnimationBlendMode),
];

const ON_MIXERS = [
  (_, mixer) => mixer.stopAllAction(),
  (script, mixer) => mixer.setTime(script.between(0, 3)),
  (script, mixer) => (mixer.timeScale = script.pick([1, 1, 0.5, 2, 0, -1])),
  (script, mixer) => {
    const found = mixer.existingAction(script.pick(script.clips), script.pick(script.roots));
    script.log.push([script.actions.indexOf(found), mixer.getRoot() === script.roots[0]]);
  },
  (script, mixer) => script.log.push(mixer.existingAction("no such clip")),
  (script, mixer) => uncache(script, () => mixer.uncacheClip(script.pick(script.clips))),
  (script, mixer) => uncache(script, () => mixer.uncacheAction(script.pick(script.clips))),
  (script, mixer) => uncache(script, () => mixer.uncacheRoot(script.pick(script.roots))),
  (script) => (script.clips[Math.floor(script.between(0, 5))] = script.makeClip()),
  (script) => {
    // In place, while it may be playing.
    const track = script.pick(script.pick(script.clips).tracks);
    if (track?.name.endsWith(".position")) track.values.forEach((x, i, all) => (all[i] = 1.1 * x));
  },
  (script) => {
    const object = script.pick(script.pick(script.roots).getObjectsByProperty("isObject3D", true));
    const [x, y] = script.numbers(2, 0.5);
    if (script.isKeyed(object) || script.roots.includes(object)) return;
    object.rotation.x += x;
    if (object.morphTargetInfluences) object.morphTargetInfluences[0] = y;
  },
];

/** What was uncached must not be used again, as three's docs say. */
function uncache(script, forget) {
  script.mixer.stopAllAction();
  forget();
  script.actions = script.actions.filter(
    (action) => script.mixer.existingAction(action.getClip(), action.getRoot()) === action,
  );
}
