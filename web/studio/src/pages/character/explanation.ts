import type { Explanation, TracedTransition } from "tarsus-motion";
import { bar, hint, table } from "../../shell/controls.js";
import { box, element } from "../../shell/dom.js";

const brief = (value: number) => String(Number(value.toFixed(2)));
const percent = (weight: number) => `${Math.round(100 * weight)} %`;

const isSeen = ({ weight }: { weight: number }) => weight >= 0.005;

/** Motion matching fades from one take to the next within a state, which is then listed for each. */
function byName(states: Explanation["layers"][number]["states"]) {
  return [...new Set(states.map(({ name }) => name))].map((name) => {
    const takes = states.filter((state) => state.name === name);
    const weight = takes.reduce((sum, take) => sum + take.weight, 0);
    const clips = takes.flatMap((take) =>
      take.clips.map((clip) => ({ ...clip, weight: (clip.weight * take.weight) / weight })),
    );
    return { name, weight, clips };
  });
}

function reasonOf({ when, byCode, values }: TracedTransition): string {
  if (byCode) return "by code";
  const read = values.map(({ name, value }) => `${name} = ${brief(value)}`).join(", ");
  return when ? `when “${when}”, with ${read}` : "with no condition";
}

/** What a character plays, and why. */
export class ExplanationView {
  readonly playing = Object.assign(box("stack scrolling steady"), {
    role: "group",
    ariaLabel: "States",
  });
  readonly transitions = Object.assign(box("stack scrolling steady"), {
    role: "group",
    ariaLabel: "Transitions",
  });
  readonly candidates = box("wide");

  show({
    layers = [],
    slots = [],
    transitions = [],
    candidates = [],
  }: Partial<Explanation> = {}): void {
    const states = layers.flatMap((layer, index) => [
      ...(layers.length > 1
        ? [hint(`Layer ${layer.name || index}, at ${percent(layer.weight)}`)]
        : []),
      ...byName(layer.states)
        .filter(isSeen)
        .flatMap(({ name, weight, clips }) => [
          bar(name, weight, percent(weight)),
          ...clips
            .filter(isSeen)
            .map((clip) => bar(clip.name, clip.weight, percent(clip.weight), "source")),
        ]),
    ]);
    const once = slots.map(({ clip }) =>
      bar(`once: ${clip.name}`, clip.weight, percent(clip.weight), "source"),
    );
    this.playing.replaceChildren(...once, ...states);

    const fired = transitions.toReversed().map((one) => {
      const what = element("strong", {}, `${one.source} → ${one.target}`);
      return element(
        "p",
        { className: "hint" },
        `${one.time.toFixed(1)} s: `,
        what,
        ` ${reasonOf(one)}`,
      );
    });
    this.transitions.replaceChildren(...(fired.length > 0 ? fired : [hint("None has fired yet.")]));

    const rows = candidates.map(({ clip, mirrored, time, cost, path, facing }) => [
      `${clip}${mirrored ? ", mirrored" : ""}`,
      ...[time, cost, path + facing, cost - path - facing].map((value) => value.toFixed(2)),
    ]);
    const headings = ["playing, then the best", "at, s", "cost", "of path", "of pose"];
    this.candidates.replaceChildren(
      ...(rows.length > 0 ? [table("Candidates", headings, rows)] : []),
    );
  }
}
