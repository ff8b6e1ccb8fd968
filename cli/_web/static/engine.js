// Runs the searches that the model's state calls for, and abandons those that it no longer does.

import { ask, askAbout } from "./api.js";
import { mayCompile } from "./compiling.js";
import { isSettled } from "./knowledge.js";
import { HUMAN } from "./levels.js";

/** One search after another, so that each result shows. The server's table carries over. */
const SECONDS = { glance: [0.3], usual: [0.3, 1, 3], longer: [6, 12, 30], stopped: [] };
const REVIEW_SECONDS = 1;
/** An agent's move waits so long, so that the disc before it has landed. */
const PACE_MILLISECONDS = 500;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const prepared = new Set();

export function runEngine(model) {
  keepRunning(model, attendToPosition, () => {
    const { node, mayDrop, players, showScores, effort } = model;
    return [node.key, mayDrop ? [showScores, effort] : players];
  });
  keepRunning(model, reviewLine, () => [model.showReview, model.end.key]);
}

/** Starts the task afresh whenever what it depends on changes. */
function keepRunning(model, task, dependencies) {
  let running = { key: null, controller: new AbortController() };
  model.listen(async () => {
    const key = JSON.stringify([model.problem, dependencies()]);
    if (key === running.key) return;
    running.controller.abort();
    running = { key, controller: new AbortController() };
    const { signal } = running.controller;
    await null; // The other listeners see this change before any that the task makes.
    try {
      if (!signal.aborted && !model.problem) await task(model, signal);
    } catch (error) {
      if (!signal.aborted) model.update({ problem: error.message, search: null });
    }
  });
}

async function attendToPosition(model, signal) {
  if (model.search) model.update({ search: null });
  if (model.position.isOver) return;
  if (model.mayDrop) await score(model, model.effort, signal);
  else await letAgentMove(model, signal);
}

async function score(model, effort, signal) {
  const { node, knowledge } = model;
  const isWanted = () => model.showScores && !(model.analysis && isSettled(model.analysis));
  const untried = SECONDS[effort].filter((seconds) => seconds > knowledge.secondsOf(node));
  const steps = effort === "longer" && !untried.length ? SECONDS.longer.slice(-1) : untried;
  if (!steps.length || !isWanted()) return;

  await prepare(model, signal);
  model.update({ search: { seconds: steps.reduce((sum, seconds) => sum + seconds) } });
  for (const time of steps) {
    if (!isWanted()) break;
    const analysis = await askAbout("analyse", node, { time }, signal);
    signal.throwIfAborted();
    knowledge.noteAnalysis(node, analysis, time);
    model.update();
  }
  model.update({ search: null, effort: effort === "longer" ? "usual" : model.effort });
}

async function letAgentMove(model, signal) {
  const { node, players, position } = model;
  const pace = sleep(PACE_MILLISECONDS);
  await prepare(model, signal);
  const move = await askAbout("move", node, { agent: players[position.player - 1] }, signal);
  if (!players.includes(HUMAN)) {
    // Only now, so that the agent's time is its own; and the scores stay long enough to read.
    await score(model, "glance", signal);
    await sleep(PACE_MILLISECONDS);
  }
  await pace;
  signal.throwIfAborted();
  model.playAgentsMove(move.column, move.seconds);
}

/** Goes backwards, since what is learnt about late positions speeds up the earlier ones. */
async function reviewLine(model, signal) {
  for (const node of model.showReview ? model.end.path.slice(1).reverse() : []) {
    if (model.reviewOf(node)) continue;
    await prepare(model, signal);
    const review = await askAbout("review", node, { time: REVIEW_SECONDS }, signal);
    model.knowledge.noteReview(node, review);
    model.update();
  }
}

async function prepare(model, signal) {
  const key = JSON.stringify(model.geometry);
  if (!prepared.has(key)) await mayCompile(model, ask("prepare", model.geometry, signal));
  prepared.add(key);
  signal.throwIfAborted();
}
