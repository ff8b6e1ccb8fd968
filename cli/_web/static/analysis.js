// Draws what is known about the position: who wins, the best line, and the search that is running.

import { byId, enable, fill, setText } from "./dom.js";
import { symbolOf } from "./game.js";
import { isSettled } from "./knowledge.js";
import { drawMove, newMove } from "./moves.js";
import { analysisInWords, counted } from "./wording.js";

let shownSearch = null;

export function drawAnalysis(model) {
  const { position, analysis, showScores, search, mayDrop } = model;
  setText(byId("status"), statusOf(model));
  setText(byId("verdict"), verdictOf(model));
  byId("show-scores").checked = showScores;
  byId("analysis").hidden = !showScores;
  drawLine(position, analysis);
  drawSearch(search, analysis);
  enable("step", analysis?.line.length);
  enable("think", mayDrop && !(analysis && isSettled(analysis)));
  setText(byId("think"), model.effort === "longer" ? "Stop" : "Think longer");
}

function statusOf({ position, mayDrop, isComputerPaused }) {
  if (position.winner) return `${symbolOf(position.winner)} wins`;
  if (position.isOver) return "A draw";
  if (!mayDrop) return `${symbolOf(position.player)} is thinking…`;
  return `${symbolOf(position.player)} to move${isComputerPaused ? " (paused)" : ""}`;
}

function verdictOf({ position, analysis, isComputerPaused }) {
  if (position.isOver) return `The game lasted ${counted(position.ply, "move")}.`;
  if (analysis) return analysisInWords(analysis);
  return isComputerPaused ? "The computer waits, so you may move for either side." : "";
}

function drawLine({ ply }, analysis) {
  const { line = [], continuation = [], exact = true } = analysis ?? {};
  const proven = exact ? line.length : 0;
  const remark = !exact ? " (estimate)" : continuation.length ? " (dashed: estimate)" : "";
  setText(byId("line-title"), `Best line${remark}`);
  fill(byId("line"), [...line, ...continuation], newMove, (button, column, index) => {
    drawMove(button, ply + index, column, index >= proven && "an estimate");
    button.classList.toggle("estimate", index >= proven);
    button.dataset.plies = index + 1;
  });
}

function drawSearch(search, analysis) {
  const depth = analysis?.depth && !analysis.complete ? `Depth ${analysis.depth}` : "";
  setText(byId("depth"), search ? `${depth || "Searching"}…` : depth);
  if (search === shownSearch) return;
  shownSearch = search;
  const bar = byId("progress");
  for (const animation of bar.getAnimations()) animation.cancel();
  if (search) bar.animate({ scale: ["0 1", "1 1"] }, { duration: 1000 * search.seconds, fill: "forwards" });
}
