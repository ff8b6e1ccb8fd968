// Turns the buttons, pickers, forms and shortcuts into changes of the model.

import { LIMITS, writeAddress } from "./address.js";
import { byId } from "./dom.js";
import { focusBoard, isTypingIn } from "./input.js";
import { openText } from "./pasting.js";

export function listenToControls(model) {
  listenToButtons(model);
  listenToLists(model);
  listenToPickers(model);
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
    undo: () => (model.undoLeavesChapter ? history.back() : model.stepToOwnTurn(-1)),
    redo: () => model.stepToOwnTurn(1),
    pause: () => model.toggle("paused"),
    step: () => model.drop(bestLine(model)[0]),
    think: () => model.update({ effort: model.effort === "longer" ? "stopped" : "longer" }),
    "show-scores": () => model.toggle("showScores"),
    "back-to-game": () => model.backToGame(),
    promote: () => model.promote(),
    delete: () => model.deleteFromHere(),
    review: () => model.toggleReview(),
    copy: () => copyLink(model),
    retry: () => model.update({ problem: "" }),
  };
  for (const [id, action] of Object.entries(actions)) {
    byId(id).onclick = () => {
      if (byId(id).ariaDisabled !== "true") action();
    };
  }
  byId("notice").onclick = ({ target }) => {
    if (target.id === "take-back") history.back();
    else model.update({ notice: null });
  };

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
  byId("tree").onclick = byId("graph").onclick = byId("mistakes").onclick = ({ target }) => {
    const key = target.closest("button")?.dataset.key;
    const nodes = key ? model.root.lines().flatMap((line) => line.nodes) : [];
    for (const node of nodes) if (node.key === key) model.goTo(node);
    if (target.closest("#mistakes")) byId("board").scrollIntoView({ block: "nearest" });
  };
}

/** A picker hands the keyboard back once a choice is made, which an arrow key is not yet. */
function listenToPickers(model) {
  for (const [index, select] of byId("players").querySelectorAll("select").entries()) {
    let isBrowsing = false;
    select.onkeydown = ({ key }) => {
      isBrowsing = key === "ArrowUp" || key === "ArrowDown";
    };
    select.onkeyup = ({ key }) => {
      isBrowsing = false;
      if (key === "Escape") focusBoard(model);
    };
    select.onchange = () => {
      model.setPlayers(model.players.with(index, select.value));
      if (!isBrowsing) focusBoard(model);
    };
  }
}

function listenToForms(model) {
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
