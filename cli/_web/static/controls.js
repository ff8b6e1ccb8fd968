// Turns the buttons, pickers, forms and shortcuts into changes of the model.

import { LIMITS, writeAddress } from "./address.js";
import { byId } from "./dom.js";
import { openText } from "./engine.js";
import { focusBoard, isTypingIn } from "./input.js";

export function listenToControls(model) {
  listenToButtons(model);
  listenToLists(model);
  listenToForms(model);
}

const bestLine = ({ analysis }) => [...analysis.line, ...analysis.continuation];

function listenToButtons(model) {
  const actions = {
    "new-game": () => model.newGame(),
    "go-1": () => model.takeSide(1),
    "go-2": () => model.takeSide(2),
    "to-start": () => model.step(-Infinity),
    "to-end": () => model.step(Infinity),
    undo: () => (model.canLeaveChapter ? history.back() : model.stepToOwnTurn(-1)),
    redo: () => model.stepToOwnTurn(1),
    pause: () => model.toggle("paused"),
    step: () => model.follow(bestLine(model).slice(0, 1)),
    think: () => model.update({ effort: model.effort === "longer" ? "stopped" : "longer" }),
    "show-scores": () => model.toggle("showScores"),
    "back-to-game": () => model.backToGame(),
    "delete-variation": () => model.deleteVariation(),
    review: () => model.toggle("showReview"),
    copy: () => copyLink(model),
    retry: () => model.update({ problem: "" }),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;

  // After a click, Enter is meant for the disc on show and not for the same button again.
  document.addEventListener("click", (event) => {
    if (event.detail > 0 && event.target.closest("button, .switch")) focusBoard(model);
  });
}

async function copyLink(model) {
  const link = new URL(writeAddress(model), location.href);
  const notice = await navigator.clipboard.writeText(link).then(
    () => ({ text: "Link copied." }),
    () => ({ text: "The browser did not allow that. Copy the address bar.", isError: true }),
  );
  model.update({ notice });
}

function listenToLists(model) {
  byId("line").onclick = ({ target }) => {
    const plies = target.closest("button")?.dataset.plies;
    if (plies) model.follow(bestLine(model).slice(0, plies));
  };
  byId("game").onclick = ({ target }) => {
    const key = target.closest("button")?.dataset.key;
    const nodes = key ? model.root.lines().flatMap((line) => line.nodes) : [];
    for (const node of nodes) if (node.key === key) model.goTo(node);
  };
}

function listenToForms(model) {
  byId("players").querySelectorAll("select").forEach((select, index) => {
    select.onchange = () => {
      model.setPlayers(model.players.with(index, select.value));
      focusBoard(model);
    };
  });

  const showBoard = () => {
    focusBoard(model);
    scrollTo(0, 0);
  };
  const size = byId("size");
  for (const [name, [min, max]] of Object.entries(LIMITS)) Object.assign(size.elements[name], { min, max });
  size.onsubmit = (event) => {
    event.preventDefault();
    model.newGame(Object.fromEntries([...new FormData(size)].map(([name, text]) => [name, Number(text)])));
    showBoard();
  };

  const [form, box] = [byId("paste"), byId("pasted")];
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!(await openText(model, box.value))) return;
    form.reset();
    showBoard();
  };
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    form.requestSubmit();
  };
  document.onpaste = (event) => {
    if (isTypingIn(event.target)) return;
    box.value = event.clipboardData.getData("text");
    form.requestSubmit();
  };
}
