// The native golden runs again, through the package. Runs in node and in a browser.

class Fnv {
  value = 0xcbf29ce484222325n;

  add({ buffer, byteOffset, byteLength }) {
    for (const byte of new Uint8Array(buffer, byteOffset, byteLength)) {
      this.value = BigInt.asUintN(64, (this.value ^ BigInt(byte)) * 0x100000001b3n);
    }
  }

  toString() {
    return this.value.toString(16).padStart(16, "0");
  }
}

/** Of the matrices in model space, as tests/golden/playback.cpp has it. */
export function samplingHash({ Pose }, archive, frameTimes) {
  const pose = new Pose(archive);
  const hash = new Fnv();
  for (const clip of archive.clips) {
    const between = Array.from({ length: 104 }, (_, i) => (clip.duration * (i - 1)) / 101);
    for (const time of [...frameTimes[clip.index], ...between])
      hash.add(pose.sample(clip, time).toModelSpace());
  }
  return String(hash);
}

/** Of the joints' angles, as `strolls_golden` in tests/golden/robots has it. */
export async function gaitHash({ Robot, Walker }, { robot, gait }) {
  const ground = (x, y) => 0.02 * Math.abs(4 * x - Math.floor(4 * x) - 0.5) + 0.03 * y;
  const walker = new Walker(await Robot.open(robot), { gait, ground });
  const hash = new Fnv();
  for (let cue = 0; cue < 12; cue++) {
    const command = {
      forward: 0.04 * (((cue * 3) % 5) - 1),
      sideways: 0.03 * ((cue % 3) - 1),
      turn: 0.2 * ((cue % 4) - 2),
    };
    for (let tick = 0; tick < 50; tick++) hash.add(walker.tick(command, 0.02).angles);
  }
  return String(hash);
}

const point = ([x, y, z]) => ({ x, y, z });

function command(
  figure,
  { set = {}, teleport, look, wind, stop, enter, play, warp, unpin, pin, inertialize },
) {
  for (const [name, value] of Object.entries(set)) figure.set(name, value);
  if (teleport) figure.teleport(...teleport.position, 0);
  if (look !== undefined) figure.lookAt(look ? point(look) : null);
  if (wind) figure.setWind(point(wind));
  if (stop) figure.stop(stop);
  if (enter) figure.enter(enter.state, { seconds: enter.seconds, offset: enter.offset });
  if (play) figure.play(play.clip ?? play, { slot: play.slot, speed: play.speed });
  if (warp) figure.warpTo({ ...point(warp.position), heading: 0 }, warp.at);
  if (unpin) figure.unpin(unpin);
  if (pin) figure.pin(pin.joint, point(pin.position));
  if (inertialize) figure.inertialize(inertialize);
}

/** A script's ground, which moves along x, and its gameplay, which moves the root and jumps. */
class Gameplay {
  constructor({ rise, run, steps, velocity: [drift] }) {
    this.drift = drift;
    this.ground = (x, y, z, normal, motion) => {
      if (motion) motion.velocity.x = drift;
      const laps = z / (4 * run * steps);
      const along = (laps - Math.floor(laps)) * 4 * steps;
      return Math.floor(Math.max(0, Math.min(along, 3 * steps - along, steps))) * rise;
    };
  }

  give(figure, { velocity, jump }) {
    this.velocity = velocity ?? this.velocity;
    if (jump === undefined) return;
    this.rising = jump;
    figure.set("grounded", false);
  }

  move(figure, update) {
    if (!this.velocity) return;
    const seconds = 1 / 60;
    let { x, y, z } = figure;
    if (this.rising === undefined) {
      x = this.drift * ((update + 1) / 60) + (x - this.drift * (update / 60));
    } else {
      x += this.drift * seconds;
      y += this.rising * seconds - (9.81 * seconds * seconds) / 2;
      this.rising -= 9.81 * seconds;
    }
    x += this.velocity[0] * seconds;
    z += this.velocity[2] * seconds;
    const floor = this.ground(x, y, z);
    if (y <= floor || this.rising === undefined) {
      y = floor;
      if (this.rising <= 0) {
        this.rising = undefined;
        figure.set("grounded", true);
      }
    }
    figure.moveTo(x, y, z, figure.heading + figure.rootMotion.heading);
  }
}

/** What `tarsus play` prints as its hash. */
export function scriptHash({ Character }, graph, { repeat, ground, input }, seconds) {
  const character = new Character(graph);
  const gameplay = new Gameplay(ground);
  character.ground = gameplay.ground;

  const hash = new BigUint64Array(1);
  const stir = (word) => {
    hash[0] ^= word;
    hash[0] = (hash[0] << 29n) | (hash[0] >> 35n);
    hash[0] = hash[0] * 0x9e3779b97f4a7c15n + 1n;
  };
  const words = new Uint32Array(character.matrices.buffer);
  for (let update = 0; update < 60 * seconds; update++) {
    for (const given of input) {
      if (Math.round(60 * given.time) !== update % (60 * repeat)) continue;
      gameplay.give(character.figure, given);
      command(character.figure, given);
    }
    gameplay.move(character.figure, update);
    character.update(1 / 60);
    for (const word of words) stir(BigInt(word));
    const { x, y, z, heading } = character.figure;
    new BigUint64Array(Float64Array.of(x, y, z, heading).buffer).forEach(stir);
  }
  return hash[0].toString(16).padStart(16, "0");
}
