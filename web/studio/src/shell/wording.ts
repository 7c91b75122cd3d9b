// A message of the library names options. A page has controls.

/** By the options' names in the program, which marks them with backquotes. */
export const CONTROLS = {
  unit: "Unit",
  error: "Error",
  map: "Map",
  source_up: "Source's up",
  slow: "Slow down",
  up: "Up axis",
  forward: "Front",
  length_unit: "Length unit",
  knees: "Knees",
  feet: "Feet",
  foot_offset: "Foot offset",
  stance_height: "Stance height",
  stance_spread: "Stance spread",
  joint_speed: "Joint speed",
  may_touch: "May touch",
} as const;

/** The package puts them in plain quotes, as it does users' names, so only these are known. */
const QUOTED =
  /(?<!named |clip |joint |mean )'(unit|error|map|sourceUp|trimStart|resample|skeleton|allowOutsideFiles|keepGoing|stanceHeight|stanceSpread|mayTouch)'/g;

const ADVICE: [RegExp, string][] = [
  [/: (\S*\/)?\.: cannot read: no such file was given/g, " that the file does not name"],
  [/(no such file was given|it was not found)\.?$/gm, "$1. Drop it too, or drop the whole folder."],
];

function marked(message: string): string {
  const snake = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return message.replace(QUOTED, (_, name: string) => `\`${snake(name)}\``);
}

export function namesControl(message: string): boolean {
  return [...marked(message).matchAll(/`(\w+)`/g)].some(([, name]) => name in CONTROLS);
}

export function inPageTerms(message: string): string {
  const spelt = marked(message).replace(/(?:\b(?:an?|the) )?`([a-z_]+)`/g, (all, name: string) => {
    const label = (CONTROLS as Record<string, string | undefined>)[name];
    if (label) return all.replace(/`.*/, `“${label}”`).replace(/^an? /, "the ");
    return `the program's --${name.replaceAll("_", "-")}`;
  });
  return ADVICE.reduce((text, [cause, advice]) => text.replace(cause, advice), spelt);
}
