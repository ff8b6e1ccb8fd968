// Keeps the address bar and the model in step. Each of the model's chapters is an entry for Back.

import { readAddress, writeAddress } from "./address.js";

export function followAddress(model) {
  let chapter;

  function open() {
    let [table, brokenLink] = [readAddress(""), ""];
    try {
      table = readAddress(location.search);
    } catch (error) {
      brokenLink = error.message;
    }
    chapter = null;
    model.open(table, { brokenLink, ...history.state });
  }

  model.listen(() => {
    const [address, state] = [writeAddress(model), { canLeaveChapter: model.canLeaveChapter }];
    const isNewChapter = chapter !== null && chapter !== model.chapter;
    const isStale = address !== location.search || state.canLeaveChapter !== history.state?.canLeaveChapter;
    chapter = model.chapter;
    if (isNewChapter) history.pushState(state, "", address);
    else if (isStale && !model.brokenLink) history.replaceState(state, "", address);
  });
  addEventListener("popstate", open);
  open();
}
