// Who can play a side: a person, or one of the server's agents under the name of a level.

export const HUMAN = "human";
export const EXPERT = "best";
const PERFECT = "perfect";

const LEVELS = new Map([
  [HUMAN, "Human"],
  ["rules", "Beginner"],
  ["minimax:depth=2", "Casual"],
  ["minimax", "Intermediate"],
  ["minimax:depth=6,heuristic=parity", "Strong"],
  [EXPERT, "Expert"],
  [PERFECT, "Perfect"],
]);

/** A link may name any built-in agent, with options that only the server can check. */
export const isPlayer = (name) => /^human$|^(random|rules|minimax|best|perfect)\s*(:|$)/.test(name);

export const levelName = (name) => LEVELS.get(name) ?? name;

/** Perfect play needs a board on which even the opening is solved within seconds. */
export function canPlayOn({ width, height, connect }, name) {
  const isStandard = width === 7 && height === 6 && connect === 4;
  return !name.startsWith(PERFECT) || isStandard || (width <= 7 && width * height <= 36);
}

export const levelsFor = (geometry) => [...LEVELS.keys()].filter((name) => canPlayOn(geometry, name));
