// A first graph for a character, from what its clips do and are called.

import type { ClipSurvey, Survey } from "./survey.js";

/** Seconds. */
const LONGEST_STRIDE = 1.5;
const IDLE = /\b(idle|stand|standing|survey)\b/;
const GAITS = [/\bwalk/, /\b(jog|trot)/, /\brun/, /\b(sprint|gallop)/];
const JUMP = /\b(jump|hop)/;
/** A variant or a part of a move, which is no plain one. */
const VARIANT =
  /\b(back\w*|bwd|left|right|strafe|side\w*|crouch\w*|sneak\w*|crawl\w*|turn\w*|to|start|stop|end|land|fall\w*|roll|dodge|attack|shoot\w*|sit\w*|lie|swim\w*|push|death|die|hit|jump\w*|hop)\b/;

/** "Armature|Man_RunFast" is "armature man run fast". */
function wordsOf({ clip }: ClipSurvey): string {
  const spaced = clip.name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^a-z]+/gi, " ");
  return spaced.toLowerCase().trim();
}

/** The one with the fewest words in its name, and of those the first. */
function plainest(clips: ClipSurvey[]): ClipSurvey | undefined {
  const count = (one: ClipSurvey) =>
    wordsOf(one)
      .replace(/ (loop|[a-z])\b/g, "")
      .split(" ").length;
  return clips.toSorted((a, b) => count(a) - count(b)).at(0);
}

/** What a suggested graph is made of. */
export interface Moves {
  idle: ClipSurvey | undefined;
  /** Loops that go ahead, the slowest first. */
  gaits: ClipSurvey[];
  jump: ClipSurvey | undefined;
}

export function movesOf({ clips }: Survey): Moves {
  const plain = clips.filter((one) => !VARIANT.test(wordsOf(one)));
  const named = (pattern: RegExp, among: ClipSurvey[]) =>
    plainest(among.filter((one) => pattern.test(wordsOf(one))));
  const strides = plain.filter(({ loops, travels }) => loops && travels);
  // A quick gait that ends a frame early is far from its first pose.
  const brief = plain.filter(({ clip, travels }) => travels && clip.duration < LONGEST_STRIDE);
  const byName = GAITS.flatMap((pattern) => named(pattern, strides) ?? named(pattern, brief) ?? []);
  const found = (byName.length > 0 ? byName : strides).toSorted((a, b) => a.speed - b.speed);
  const gaits: ClipSurvey[] = [];
  for (const one of found) {
    const isAhead = Math.cos(one.bearing - found[0].bearing) > 0.9;
    if (isAhead && one.speed > 1.1 * (gaits.at(-1)?.speed ?? 0)) gaits.push(one);
  }
  const still = plain.filter(({ travels, loops }) => !travels && loops);
  const whole = clips.filter((one) => !/\b(idle|loop|start|land|end)\b/.test(wordsOf(one)));
  return { idle: named(IDLE, still), gaits, jump: named(JUMP, whole) };
}

/** Whether most of the clips that travel are long takes, and no loops. */
export function areCaptures({ clips }: Survey): boolean {
  const travelling = clips.filter(({ travels }) => travels);
  const takes = travelling.filter(
    ({ loops, clip }) => !loops && clip.duration > 2 * LONGEST_STRIDE,
  );
  return 2 * takes.length > travelling.length;
}

const quoted = ({ clip }: ClipSurvey) => JSON.stringify(clip.name);

function feetOf({ hasFeet }: Survey): string {
  return hasFeet ? "\n# Foot IK, for stairs and slopes.\n[feet]\n" : "";
}

function jumpState(jump: ClipSurvey | undefined): string {
  if (!jump) return "";
  return `
[[state]]
name = "jump"
clip = ${quoted(jump)}
wrap = "clamp"

[[transition]]
to = "jump"
when = "jump"
seconds = 0.1

[[transition]]
from = "jump"
to = "move"
when = "remaining < 0.2"
`;
}

function moveState({ idle, gaits }: Moves, { clips }: Survey): string {
  if (gaits.length === 0)
    return `# No clip is a loop that travels.\nclip = ${quoted(idle ?? clips[0])}`;
  const names = [...(idle ? [idle] : []), ...gaits].map(quoted).join(", ");
  const blend = `blend = "speed"\nclips = [${names}]`;
  return idle
    ? blend
    : `${blend}\nspeed_by = "go"    # no clip is an idle, so it stops in mid-stride`;
}

export function suggestedGraph(survey: Survey): string {
  const moves = movesOf(survey);
  const { idle, gaits, jump } = moves;
  return `turn = "turn"

[parameters]
speed = { smoothing = 0.12 }
turn = { smoothing = 0.04 }
${!idle && gaits.length > 0 ? "go = { smoothing = 0.1 }\n" : ""}${jump ? 'jump = "trigger"\n' : ""}
[[state]]
name = "move"
${moveState(moves, survey)}
${jumpState(jump)}${feetOf(survey)}`;
}

/** Among loops that were made for a game, most are not for getting about. Captures all may be. */
export function suggestedMatching(survey: Survey): string {
  const { idle, gaits, jump } = movesOf(survey);
  const isCaptured = areCaptures(survey);
  const loops = [...(idle ? [idle] : []), ...gaits];
  const library = isCaptured || gaits.length === 0 ? '"*"' : `[${loops.map(quoted).join(", ")}]`;
  const hasJump = jump && !isCaptured;
  return `${hasJump ? '[parameters]\njump = "trigger"\n\n' : ""}[[state]]
name = "move"
match = ${library}
velocity = ["x", "z"]
${hasJump ? jumpState(jump) : ""}${feetOf(survey)}`;
}
