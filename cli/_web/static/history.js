// Keeps the address bar and the model in step. Each of the model's chapters is an entry for Back.

import { readAddress, writeAddress } from "./address.js";

export function followAddress(model) {
  let chapter = model.chapter;

  function open() {
    const hasEarlierChapter = Boolean(history.state?.hasEarlierChapter);
    let [table, brokenLink] = [readAddress(""), ""];
    try {
      table = readAddress(location.search);
    } catch (error) {
      brokenLink = error.message;
    }
    model.open(table, { brokenLink, hasEarlierChapter });
  }

  model.listen(() => {
    const address = writeAddress(model);
    if (model.chapter !== chapter) history.pushState({ hasEarlierChapter: true }, "", address);
    else if (address !== location.search && !model.brokenLink) {
      history.replaceState(history.state, "", address);
    }
    chapter = model.chapter;
  });
  addEventListener("popstate", open);
  open();
}
