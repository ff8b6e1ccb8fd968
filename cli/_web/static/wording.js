// Scores and times in words.

const OUTCOMES = new Map([
  [1, "Win"],
  [0, "Draw"],
  [-1, "Loss"],
]);
const TONES = new Map([
  [1, "good"],
  [0, "even"],
  [-1, "bad"],
]);
const compact = new Intl.NumberFormat("en", { notation: "compact", signDisplay: "exceptZero" });

export const counted = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;
export const outcomeWord = (outcome) => OUTCOMES.get(outcome);
export const asSentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}.`;

export function duration(seconds) {
  if (seconds >= 1) return `${seconds.toFixed(1)} s`;
  return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
}

/** What to show under a column, or null if it cannot be played. */
export function describeColumn(analysis, column) {
  const score = analysis.columns[column];
  if (!score) return null;
  const isBest = analysis.best_moves.includes(column);
  const words = score.at_least === score.at_most ? proven(score) : estimated(score);
  const remark = analysis.exact ? ", a best move" : ", the likely best move";
  return { ...words, isBest, sentence: words.sentence + (isBest ? remark : "") };
}

function proven({ at_least: outcome, plies }) {
  const word = outcomeWord(outcome);
  const hasDistance = outcome !== 0 && plies !== null;
  return {
    word,
    detail: hasDistance ? `in ${plies}` : "",
    sentence: hasDistance ? `${word} in ${counted(plies, "ply", "plies")}` : word,
    tone: TONES.get(outcome),
    isEstimate: false,
  };
}

function estimated({ value }) {
  const word = value === null ? "?" : `≈${compact.format(value)}`;
  return {
    word,
    detail: "est.",
    sentence: `Not proven; estimate ${word}`,
    tone: "even", // An estimate's sign swings with the depth, so it earns no colour.
    isEstimate: true,
  };
}
