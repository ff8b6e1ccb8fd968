// What the engine has said about the positions seen lately.

import { analyse } from "./api.js";

export const GLANCE_SECONDS = 0.3;
export const REVIEW_SECONDS = 1;
export const USUAL_SECONDS = 4;
export const LONGEST_SECONDS = 30;

const MOST_KEPT = 1000;
const known = new Map();

const keyOf = ({ geometry, moves }) => JSON.stringify([geometry, moves]);

export const analysisOf = (position) => known.get(keyOf(position))?.analysis;

/** Whether more time could add nothing. */
export const isSettled = (analysis) =>
  analysis.complete && analysis.line.length === analysis.plies_to_end;

/** Analyses a position, unless it is solved or has had this much time already. */
export async function study(position, seconds, signal) {
  const key = keyOf(position);
  const before = known.get(key);
  if (before && (isSettled(before.analysis) || before.seconds >= seconds)) return;
  known.set(key, { analysis: await analyse(position, seconds, signal), seconds });
  if (known.size > MOST_KEPT) known.delete(known.keys().next().value);
}
