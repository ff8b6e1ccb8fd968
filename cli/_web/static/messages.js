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
  const kind = notice?.isError ? { className: "message error", role: "alert" } : { className: "message" };
  byId("notice").replaceChildren(...(notice ? [element("p", kind, notice.text)] : []));
}
