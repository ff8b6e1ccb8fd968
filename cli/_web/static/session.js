// The game on the table, what the user can do to it, and the searches that this sets off.

import { analysisOf, GLANCE_SECONDS, LONGEST_SECONDS, study, USUAL_SECONDS } from "./analyses.js";
import { chooseMove } from "./api.js";
import { playerAt, Position } from "./game.js";
import { Review } from "./review.js";

export const HUMAN = "human";

/** An agent's move waits so long, so that the disc before it has landed. */
const PACE_MILLISECONDS = 500;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Session {
  /** The seconds that an agent took, by ply. */
  times = new Map();
  review = null;
  problem = "";
  isSearching = false;
  #search = new AbortController();
  #reviewing = new AbortController();

  /** `game` holds every move, undone ones too; the first `ply` of them are on the board. */
  constructor({ game, ply, players, showScores }, onChange) {
    Object.assign(this, { game, ply, players, showScores, onChange });
    this.paused = ply < game.ply && !this.#isHumanAt(ply);
  }

  get position() {
    return this.game.after(this.ply);
  }

  get analysis() {
    return this.showScores ? analysisOf(this.position) : undefined;
  }

  get mistakes() {
    return this.review?.mistakes ?? new Map();
  }

  /** While the agents are paused, the user may move for either side. */
  get mayDrop() {
    return !this.position.isOver && (this.paused || this.#isHumanAt(this.ply));
  }

  start = () => this.#carryOn();

  drop = (column) => {
    if (!this.mayDrop || !this.position.canPlay(column)) return;
    this.paused = !this.#isHumanAt(this.ply);
    this.#play(column);
    this.#carryOn();
  };

  /** Plays moves for both sides, with the agents paused. */
  follow = (line) => {
    line.forEach((column) => this.#play(column));
    this.goTo(this.ply);
  };

  playBest = () => this.follow(this.analysis?.line.slice(0, 1) ?? []);
  undo = () => this.goTo(this.#humanTurn(-1));
  redo = () => this.goTo(this.#humanTurn(1));
  toStart = () => this.goTo(0);
  toEnd = () => this.goTo(this.game.ply);

  goTo = (ply) => {
    this.ply = Math.max(0, Math.min(ply, this.game.ply));
    this.paused = !this.#isHumanAt(this.ply);
    this.#carryOn();
  };

  togglePause = () => {
    this.paused = !this.paused;
    this.#carryOn();
  };

  newGame = (geometry = this.game.geometry) => {
    this.ply = 0;
    this.paused = false;
    this.#forgetMovesAhead(new Position(geometry));
    this.#carryOn();
  };

  setPlayer = (player, name) => {
    this.players[player - 1] = name;
    for (const ply of this.times.keys()) if (playerAt(ply) === player) this.times.delete(ply);
    this.paused = false;
    this.#carryOn();
  };

  setShowScores = (show) => {
    this.showScores = show;
    this.#carryOn();
  };

  thinkLonger = () => this.#carryOn(LONGEST_SECONDS);

  startReview = async () => {
    const { signal } = (this.#reviewing = new AbortController());
    this.review = new Review(this.game);
    this.onChange();
    try {
      await this.review.run(signal, this.onChange);
    } catch (error) {
      if (signal.aborted) return;
      Object.assign(this, { review: null, problem: error.message });
      this.onChange();
    }
  };

  #isHumanAt(ply) {
    return this.players[playerAt(ply) - 1] === HUMAN;
  }

  /** One ply on in this direction, or two if that passes over an agent's turn. */
  #humanTurn(step) {
    const skips = !this.#isHumanAt(this.ply + step) && this.#isHumanAt(this.ply);
    return this.ply + (skips ? 2 * step : step);
  }

  #play(column) {
    if (this.game.moves[this.ply] !== column) this.#forgetMovesAhead(this.position.play(column));
    this.ply++;
  }

  #forgetMovesAhead(game) {
    this.game = game;
    this.review = null;
    this.#reviewing.abort();
    for (const ply of this.times.keys()) if (ply >= this.ply) this.times.delete(ply);
  }

  /** Abandons the search in hand, and starts what the position now calls for. */
  async #carryOn(seconds = USUAL_SECONDS) {
    this.#search.abort();
    const { signal } = (this.#search = new AbortController());
    Object.assign(this, { problem: "", isSearching: true });
    this.onChange();
    try {
      if (this.mayDrop) await this.#score([GLANCE_SECONDS, seconds], signal);
      else if (!this.position.isOver) await this.#letAgentMove(signal);
    } catch (error) {
      if (!signal.aborted) Object.assign(this, { problem: error.message, paused: true });
    }
    if (signal.aborted) return;
    this.isSearching = false;
    this.onChange();
  }

  async #score(allowances, signal) {
    const { position } = this;
    for (const seconds of this.showScores ? allowances : []) {
      await study(position, seconds, signal);
      this.onChange();
    }
  }

  async #letAgentMove(signal) {
    const { position } = this;
    const pace = sleep(PACE_MILLISECONDS);
    const move = await chooseMove(position, this.players[position.player - 1], signal);
    if (!this.players.includes(HUMAN)) {
      // Only now, so that the agent's time is its own; and the scores stay long enough to read.
      await this.#score([GLANCE_SECONDS], signal);
      await sleep(PACE_MILLISECONDS);
    }
    await pace;
    signal.throwIfAborted();
    this.#play(move.column);
    this.times.set(position.ply, move.seconds);
    this.#carryOn();
  }
}
