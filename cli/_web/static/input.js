// Turns clicks, drags, touches and keys into calls of `actions`.

import { aim, aimedColumn } from "./board.js";
import { byId } from "./dom.js";

const columns = byId("columns");

export function listenToBoard(actions) {
  listenToPointer(actions);
  listenToKeys(actions);
}

/** The held disc follows the pointer, and drops where the pointer is lifted. */
function listenToPointer({ drop }) {
  let pressed = false;
  columns.onpointerdown = (event) => {
    pressed = event.button === 0;
    aim(columnAt(event));
  };
  columns.onpointermove = (event) => aim(columnAt(event));
  columns.onpointercancel = () => (pressed = false);
  document.onpointerup = (event) => {
    const { left, right, top, bottom } = columns.getBoundingClientRect();
    const { clientX: x, clientY: y } = event;
    if (pressed && x >= left && x <= right && y >= top && y <= bottom) drop(columnAt(event));
    pressed = false;
  };
  columns.onclick = (event) => {
    const fromPointer = event.detail > 0;
    if (!fromPointer) drop(aimedColumn());
  };
  columns.addEventListener("focusin", (event) => aim([...columns.children].indexOf(event.target)));
}

function columnAt({ clientX }) {
  const { left, width } = columns.firstChild.getBoundingClientRect();
  return onBoard(Math.floor((clientX - left) / width));
}

function onBoard(column) {
  return Math.max(0, Math.min(column, columns.children.length - 1));
}

function listenToKeys({ drop, undo, redo, toStart, toEnd, playBest, togglePause }) {
  const aimAside = (step) => {
    aim(onBoard(aimedColumn() + step));
    columns.children[aimedColumn()].focus({ preventScroll: true });
  };
  const commands = {
    arrowleft: () => aimAside(-1),
    arrowright: () => aimAside(1),
    home: toStart,
    end: toEnd,
    u: undo,
    r: redo,
    b: playBest,
    p: togglePause,
  };
  for (let digit = 1; digit <= 9; digit++) commands[digit] = () => drop(digit - 1);

  document.onkeydown = (event) => {
    const isTyping = event.target.matches("input[type=number], select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const command = commands[event.key.toLowerCase()];
    if (command) {
      event.preventDefault();
      command();
    } else if (event.key === "Enter" && event.target === document.body) {
      drop(aimedColumn());
    }
  };
}
