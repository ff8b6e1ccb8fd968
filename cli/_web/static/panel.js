// Draws everything around the board, and wires its controls to the session.

import { isSettled } from "./analyses.js";
import { hasAnswered } from "./api.js";
import { byId, element, fillList } from "./dom.js";
import { playerAt, symbolOf } from "./game.js";
import { HUMAN } from "./session.js";
import { asSentence, counted, duration } from "./wording.js";

const PLAYERS = new Map([
  [HUMAN, "Human"],
  ["random", "Random"],
  ["rules", "Simple rules"],
  ["minimax", "Minimax, depth 4"],
  ["minimax:depth=8", "Minimax, depth 8"],
  ["best", "Best in 1 s"],
  ["best:time=5", "Best in 5 s"],
  ["perfect", "Perfect"],
]);

const playerCards = [...byId("players").children];
const sizeForm = byId("size");
let shownGeometry = null;

/** Whether a geometry is within the limits, which the form's fields state. */
export function isAllowed(geometry) {
  return Object.entries(geometry).every(([name, number]) => {
    const { min, max } = sizeForm.elements[name];
    return Number.isInteger(number) && number >= Number(min) && number <= Number(max);
  });
}

export function listenToPanel(session) {
  const clicks = {
    "new-game": () => session.newGame(),
    "to-start": session.toStart,
    "to-end": session.toEnd,
    undo: session.undo,
    redo: session.redo,
    pause: session.togglePause,
    step: session.playBest,
    think: session.thinkLonger,
    review: session.startReview,
    copy: copyLink,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
  byId("show-scores").onchange = ({ target }) => session.setShowScores(target.checked);

  playerCards.forEach((card, index) => {
    const select = card.querySelector("select");
    const names = new Set([...PLAYERS.keys(), ...session.players]);
    select.append(...[...names].map((name) => new Option(PLAYERS.get(name) ?? name, name)));
    select.value = session.players[index];
    select.onchange = () => session.setPlayer(index + 1, select.value);
  });

  sizeForm.onsubmit = (event) => {
    event.preventDefault();
    const fields = [...new FormData(sizeForm)].map(([name, text]) => [name, Number(text)]);
    session.newGame(Object.fromEntries(fields));
    document.activeElement.blur();
    scrollTo(0, 0);
  };
}

async function copyLink({ target }) {
  const label = "Copy link";
  await navigator.clipboard.writeText(location.href);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = label), 1500);
}

export function drawPanel(session) {
  drawGeometry(session.game.geometry);
  drawPlayers(session);
  drawControls(session);
  drawVerdict(session);
  drawMoves(session);
}

function drawGeometry(geometry) {
  if (geometry === shownGeometry) return; // The form keeps what is being typed.
  shownGeometry = geometry;
  byId("geometry").textContent =
    `${geometry.width}×${geometry.height}, connect ${geometry.connect}`;
  for (const [name, number] of Object.entries(geometry)) sizeForm.elements[name].value = number;
}

function drawPlayers({ position, times, mayDrop }) {
  playerCards.forEach((card, index) => {
    const player = index + 1;
    const isToMove = !position.isOver && position.player === player;
    const own = [...times]
      .filter(([ply]) => playerAt(ply) === player)
      .map(([, seconds]) => seconds);
    const mean = own.reduce((sum, seconds) => sum + seconds, 0) / own.length;
    const turn = mayDrop ? "to move" : "thinking…";
    const waiting = isToMove ? turn : `plays ${index ? "second" : "first"}`;
    card.classList.toggle("to-move", isToMove);
    card.querySelector("small").textContent = own.length ? `${duration(mean)} a move` : waiting;
  });
}

function drawControls({ game, position, players, paused, mayDrop }) {
  byId("to-start").disabled = byId("undo").disabled = position.ply === 0;
  byId("to-end").disabled = byId("redo").disabled = position.ply === game.ply;
  const pause = byId("pause");
  pause.hidden = players.every((name) => name === HUMAN);
  pause.disabled = position.isOver || (mayDrop && !paused);
  pause.textContent = paused && !position.isOver ? "Resume" : "Pause";
  pause.classList.toggle("urged", paused && !position.isOver);
}

function drawVerdict(session) {
  const { position, analysis, showScores, isSearching, problem } = session;
  byId("status").textContent = statusOf(session);
  byId("verdict").textContent = verdictOf(session);
  byId("compiling").hidden = !isSearching || hasAnswered(position.geometry);
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
  byId("show-scores").checked = showScores;
  byId("analysis").hidden = !showScores || position.isOver;

  const line = analysis?.line ?? [];
  byId("line-title").textContent =
    analysis && !analysis.exact ? "Best line (estimate)" : "Best line";
  const follow = (index) => session.follow(line.slice(0, index + 1));
  fillList(byId("line"), moveButtons(line, position.ply, follow));
  byId("step").disabled = !line.length;
  byId("think").disabled = isSearching || !analysis || isSettled(analysis);
}

function statusOf({ position, mayDrop }) {
  if (position.winner) return `${symbolOf(position.winner)} wins`;
  if (position.isOver) return "A draw";
  return `${symbolOf(position.player)} ${mayDrop ? "to move" : "is thinking…"}`;
}

function verdictOf({ position, analysis, isSearching, showScores, mayDrop }) {
  if (position.isOver) return `The game lasted ${counted(position.ply, "ply", "plies")}.`;
  if (analysis) return asSentence(analysis.verdict) + (isSearching ? " Still searching…" : "");
  return isSearching && (showScores || !mayDrop) ? "Searching…" : "";
}

function drawMoves({ game, ply, review, mistakes, goTo }) {
  const buttons = moveButtons(game.moves, 0, (index) => goTo(index + 1));
  buttons.forEach((button, index) => {
    button.classList.toggle("ahead", index >= ply);
    if (index === ply - 1) button.ariaCurrent = "step";
    if (mistakes.has(index)) button.dataset.mark = mistakes.get(index).mark;
  });
  fillList(byId("moves"), buttons);

  const inOrder = [...mistakes].sort(([one], [other]) => one - other);
  fillList(
    byId("mistakes"),
    inOrder.map(([at, { mark, sentence }]) =>
      element(
        "button",
        { type: "button", onclick: () => goTo(at) },
        element("b", {}, mark),
        ` ${sentence}`,
      ),
    ),
  );
  byId("review-summary").textContent = review?.summary ?? "";
  byId("review").disabled = game.ply === 0 || Boolean(review);
  byId("review").classList.toggle("urged", game.isOver && !review);
}

function moveButtons(columns, firstPly, onClick) {
  return columns.map((column, index) => {
    const player = playerAt(firstPly + index);
    const title = `Move ${firstPly + index + 1}: ${symbolOf(player)} in column ${column + 1}`;
    const onclick = () => onClick(index);
    return element("button", { type: "button", title, onclick, dataset: { player } }, column + 1);
  });
}
