// Starts the page: a session from the URL, drawn and written back to the URL as it changes.

import { readAddress, writeAddress } from "./address.js";
import { drawBoard } from "./board.js";
import { byId } from "./dom.js";
import { listenToBoard } from "./input.js";
import { drawPanel, isAllowed, listenToPanel } from "./panel.js";
import { Session } from "./session.js";

function firstState() {
  try {
    return readAddress(location.search, isAllowed);
  } catch (error) {
    const notice = byId("bad-link");
    notice.textContent = `This is a new game, since the link cannot be read: ${error.message}.`;
    notice.hidden = false;
    addEventListener("pointerup", () => (notice.hidden = true), { once: true });
    return readAddress("", isAllowed);
  }
}

const session = new Session(firstState(), () => {
  drawBoard(session);
  drawPanel(session);
  const address = writeAddress(session);
  if (address !== location.search) history.replaceState(null, "", address);
});

listenToBoard(session);
listenToPanel(session);
session.start();
