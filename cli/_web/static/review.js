// Finds the mistakes in a game: the moves that changed its result for the worse.

import { analysisOf, REVIEW_SECONDS, study } from "./analyses.js";
import { symbolOf } from "./game.js";
import { counted, outcomeWord } from "./wording.js";

export class Review {
  /** By ply, a mark and a sentence. */
  mistakes = new Map();
  #judged = 0;
  #unproven = 0;

  constructor(game) {
    this.game = game;
  }

  /** Goes backwards, since what is learnt about late positions speeds up the earlier ones. */
  async run(signal, onProgress) {
    for (let ply = this.game.ply - 1; ply >= 0; ply--) {
      const position = this.game.after(ply);
      await study(position, REVIEW_SECONDS, signal);
      this.#judge(position, this.game.moves[ply]);
      onProgress();
    }
  }

  get summary() {
    if (this.#judged < this.game.ply)
      return `Reviewing: ${this.#judged} of ${this.game.ply} moves…`;
    const found = this.mistakes.size ? counted(this.mistakes.size, "mistake") : "No mistakes";
    if (!this.#unproven) return `${found}.`;
    return `${found} found; ${counted(this.#unproven, "move")} could not be settled in the time.`;
  }

  #judge(position, column) {
    const { columns, best_moves: bestMoves } = analysisOf(position);
    const played = columns[column];
    const others = columns.filter((score) => score && score !== played);
    const secured = Math.max(...others.map((score) => score.at_least));
    const hopedFor = Math.max(...others.map((score) => score.at_most));
    const bestWhere = (holds) =>
      [...bestMoves, ...columns.keys()].find((at) => columns[at] && holds(columns[at]));
    const opening = `Move ${position.ply + 1}: ${symbolOf(position.player)} played ${column + 1}`;
    const note = (mark, ending) =>
      this.mistakes.set(position.ply, { mark, sentence: `${opening}, ${ending}` });

    if (played.at_most < secured) {
      const better = bestWhere((score) => score.at_least === secured);
      note(
        "??",
        `giving up a ${outcomeWord(secured).toLowerCase()} that ${better + 1} would have kept.`,
      );
    } else if (played.at_most === -1 && hopedFor > -1) {
      const better = bestWhere((score) => score.at_most > -1);
      note("?", `which loses; ${better + 1} may have held (an estimate).`);
    } else if (played.at_least < hopedFor) {
      this.#unproven++;
    }
    this.#judged++;
  }
}
