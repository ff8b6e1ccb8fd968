// Runs the searches that the model's state calls for, and abandons those that it no longer does.

import { readAddress } from "./address.js";
import { ask, askAbout } from "./api.js";
import { isSettled } from "./knowledge.js";
import { HUMAN } from "./levels.js";

/** One search after another, so that each result shows. The server's table carries over. */
const SECONDS = { glance: [0.3], usual: [0.3, 1, 3], longer: [6, 12, 30], stopped: [] };
const REVIEW_SECONDS = 1;
/** An agent's move waits so long, so that the disc before it has landed. */
const PACE_MILLISECONDS = 500;
/** Loading compiled code takes less than this. */
const COMPILING_MILLISECONDS = 1000;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const prepared = new Set();

export function runEngine(model) {
  keepRunning(model, attendToPosition, () => {
    const { node, mayDrop, players, showScores, effort } = model;
    return [node.key, mayDrop ? [showScores, effort] : players];
  });
  keepRunning(model, reviewLine, () => [model.showReview, model.end.key]);
}

/** Opens whatever was pasted, and says whether it could. */
export async function openText(model, text) {
  try {
    if (/[?&]lines=/.test(text)) {
      model.openPasted(readAddress(text.slice(text.indexOf("?")).trim()));
      return true;
    }
    const asking = ask("read", { ...model.geometry, text });
    const { moves, note, ...geometry } = await mayCompile(model, asking);
    model.openPasted(model.tableOf(geometry, moves), note);
    return true;
  } catch (error) {
    model.update({ notice: { text: `That cannot be opened: ${error.message}`, isError: true } });
    return false;
  }
}

/** Starts the task afresh whenever what it depends on changes. */
function keepRunning(model, task, dependencies) {
  let running = { key: null, controller: new AbortController() };
  model.listen(async () => {
    const key = JSON.stringify([model.problem, dependencies()]);
    if (key === running.key) return;
    running.controller.abort();
    const { signal } = (running = { key, controller: new AbortController() }).controller;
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
  const longer = SECONDS[effort].filter((seconds) => seconds > knowledge.secondsOf(node));
  const steps = effort === "longer" && !longer.length ? SECONDS.longer.slice(-1) : longer;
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

/** Says that the server is compiling, while any such request is slow to be answered. */
const slowRequests = new Set();
async function mayCompile(model, request) {
  const report = () => model.update({ isCompiling: slowRequests.size > 0 });
  const timer = setTimeout(() => slowRequests.add(request) && report(), COMPILING_MILLISECONDS);
  try {
    return await request;
  } finally {
    clearTimeout(timer);
    if (slowRequests.delete(request)) report();
  }
}
