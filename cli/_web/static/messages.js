// Draws the messages. They float at the window's edge, so that a phone shows them too.

import { byId, element, setText } from "./dom.js";

let shownNotice = null;

export function drawMessages({ brokenLink, isCompiling, problem, notice }) {
  byId("bad-link").hidden = !brokenLink;
  setText(byId("bad-link"), brokenLink && `This link cannot be read: ${brokenLink}. Mend it in the address bar, or play a new game.`);
  byId("compiling").hidden = !isCompiling;
  byId("problem").hidden = !problem;
  setText(byId("problem").firstElementChild, problem);

  if (notice === shownNotice) return;
  shownNotice = notice;
  byId("notice").replaceChildren(...(notice ? [noticeBox(notice)] : []));
}

function noticeBox({ text, isError, canTakeBack }) {
  const kind = isError ? { className: "message error", role: "alert" } : { className: "message" };
  const takeBack = element("button", { type: "button", id: "take-back" }, "Take back");
  return element("p", kind, text, canTakeBack ? takeBack : "");
}
