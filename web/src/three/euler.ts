// three.js works out an object's Euler angles whenever its quaternion is set, which is a quarter of
// a mixer's time. Those of a bone are worked out here only when they are used.

import { type Bone, type Euler, Object3D, type Quaternion } from "three";

const turners = new WeakMap<Object3D, Turner>();

interface Innards {
  _x: number;
  _y: number;
  _z: number;
  _w: number;
  _onChangeCallback: unknown;
}

const callbackOf = ({ quaternion }: Object3D) =>
  (quaternion as unknown as Innards)._onChangeCallback;

/** Sets the quaternion of one object. */
export class Turner {
  private isStale = false;
  /** three's own, which updates the angles and may be passed over. */
  private readonly callback: unknown;
  private readonly quaternion: Quaternion;

  static of(object: Object3D): Turner {
    const turner = turners.get(object) ?? new Turner(object);
    turners.set(object, turner);
    return turner;
  }

  private constructor(object: Object3D) {
    this.quaternion = object.quaternion;
    if (!(object as Bone).isBone || String(callbackOf(object)) !== ownCallback()) return;
    this.callback = callbackOf(object);
    for (const key of ["_x", "_y", "_z", "_order"]) this.watch(object.rotation, key);
  }

  set(x: number, y: number, z: number, w: number): void {
    const innards = this.quaternion as unknown as Innards;
    if (innards._onChangeCallback !== this.callback) return void this.quaternion.set(x, y, z, w);
    innards._x = x;
    innards._y = y;
    innards._z = z;
    innards._w = w;
    this.isStale = true;
  }

  private watch(rotation: Euler, key: string): void {
    let value: unknown = Reflect.get(rotation, key);
    const refresh = () => {
      if (!this.isStale) return;
      this.isStale = false;
      rotation.setFromQuaternion(this.quaternion, undefined, false);
    };
    Object.defineProperty(rotation, key, {
      get: () => (refresh(), value),
      set: (given: unknown) => (refresh(), (value = given)),
    });
  }
}

let ownText: string | undefined;
const ownCallback = () => (ownText ??= String(callbackOf(new Object3D())));
