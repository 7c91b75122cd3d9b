// The open character with its graph, which the Character, Crowd and AR pages all drive.

import { stringify } from "smol-toml";
import { Graph, type GraphDescription } from "tarsus-motion";
import { Driver } from "../figures/driver.js";
import { type Baked, bakedOf, choicesNow } from "./clips.js";
import { doc } from "./document.js";
import { memo } from "./memo.js";
import {
  areCaptures,
  type Moves,
  movesOf,
  suggestedGraph,
  suggestedMatching,
} from "./suggestion.js";
import { type Survey, surveyOf } from "./survey.js";
import { tableOf, withLines } from "./toml.js";

/** Each has a text of its own among the settings, once the user has changed it. */
export type Method = "graph" | "matching";

export const GRAPH_NAME = "graph.toml";

const settings = doc.settings.character;

/** A character, before it has a graph. */
export interface Cast extends Baked {
  survey: Survey;
  moves: Moves;
}

export interface Player {
  cast: Cast;
  graph: Graph;
  description: GraphDescription;
  driver: Driver;
  warnings: string[];
}

export const isMatched = ({ state = [] }: GraphDescription): boolean =>
  [state].flat().some((one) => one?.match !== undefined);

const surveyed = memo(async (baked: Baked): Promise<Cast> => {
  const survey = surveyOf(baked);
  return { ...baked, survey, moves: movesOf(survey) };
});

export async function castNow(): Promise<Cast> {
  return surveyed(await bakedOf(choicesNow()));
}

/** By default, that of the archive's own graph; and motion matching for captures. */
export function methodOf({ archive, survey, moves }: Cast): Method {
  const walks = survey.clips.some(({ travels, clip }) => travels && clip.contacts.length > 0);
  const wantsMatching = archive.graph
    ? isMatched(archive.graph)
    : walks && (moves.gaits.length === 0 || areCaptures(survey));
  return settings.choice<Method>(
    "method",
    wantsMatching ? ["matching", "graph"] : ["graph", "matching"],
  );
}

export function suggestedText({ archive, survey }: Cast, method: Method): string {
  const own = archive.graph;
  if (own && isMatched(own) === (method === "matching")) return stringify(own);
  return (method === "graph" ? suggestedGraph : suggestedMatching)(survey);
}

export function graphTextOf(cast: Cast): string {
  const method = methodOf(cast);
  return settings.text(method) ?? suggestedText(cast, method);
}

/** Throws with a line for each fault, at its place in the text. */
export const playerOf = memo(async (cast: Cast, text: string): Promise<Player> => {
  const located = (message: string) => withLines(message, "graph", text, GRAPH_NAME);
  const description = tableOf(text, GRAPH_NAME) as GraphDescription;
  try {
    const graph = new Graph(cast.archive, description);
    const driver = new Driver(description, graph, cast);
    return { cast, graph, description, driver, warnings: graph.warnings.map(located) };
  } catch (error) {
    throw new Error(located((error as Error).message));
  }
});

export async function playerNow(): Promise<Player> {
  const cast = await castNow();
  return playerOf(cast, graphTextOf(cast)).catch((error: Error) => {
    throw new Error(`${error.message}\nMend the graph on the Character page.`);
  });
}
