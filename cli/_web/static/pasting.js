// Opens a game from text. The page reads its own links, and the server reads all else.

import { readAddress } from "./address.js";
import { ask } from "./api.js";
import { mayCompile } from "./compiling.js";

const OUR_LINK = /\?((?:[^\s#>]*&)?(?:board|moves|lines)=[^\s#>]*)/i;

/** Says whether it opened the game. It does not if the user went on with another meanwhile. */
export async function openText(model, text) {
  const { chapter } = model;
  try {
    const [, query] = OUR_LINK.exec(text) ?? [];
    if (query) {
      model.openPasted(readAddress(query));
      return true;
    }
    const asking = ask("read", { ...model.geometry, text });
    const { moves, note, ...geometry } = await mayCompile(model, asking);
    if (model.chapter !== chapter) return false;
    model.openPasted(model.tableOf(geometry, moves), note);
    return true;
  } catch (error) {
    model.update({ notice: { text: `That cannot be opened: ${error.message}`, isError: true } });
    return false;
  }
}
