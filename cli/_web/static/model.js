// The page's state, and everything that can change it. The views only read it.

import { Position } from "./game.js";
import { Knowledge } from "./knowledge.js";
import { canPlayOn, EXPERT, HUMAN } from "./levels.js";
import { Node } from "./tree.js";

export class Model {
  // The table, which is what a link holds.
  node; // The position on the board.
  end; // The last position of the line on show.
  players;
  paused; // It is kept even while no side is the computer's.
  showScores;
  showReview;

  knowledge = new Knowledge();
  aim = 0;
  /** How hard the position is searched: "usual", "longer" or "stopped". */
  effort = "usual";
  /** The search that is running, with the `seconds` that it may take. */
  search = null;
  isCompiling = false;
  /** What the server answered in place of a result. Nothing is searched until it is cleared. */
  problem = "";
  /** A passing message: `{ text, isError, canTakeBack }`. */
  notice = null;
  brokenLink = "";
  /** Each change of game, board or player starts a chapter, which is an entry in the history. */
  chapter = 0;
  hasEarlierChapter = false;

  #listeners = [];

  listen(listener) {
    this.#listeners.push(listener);
  }

  get position() {
    return this.node.position;
  }

  get geometry() {
    return this.position.geometry;
  }

  get root() {
    return this.node.path[0];
  }

  get analysis() {
    return this.showScores ? this.knowledge.analysisOf(this.node) : undefined;
  }

  get hasAgent() {
    return this.players.some((name) => name !== HUMAN);
  }

  get isComputerPaused() {
    return this.paused && this.hasAgent;
  }

  /** While the computer is paused, the user may move for either side. */
  get mayDrop() {
    return !this.position.isOver && (this.paused || Boolean(this.problem) || this.#isHumansTurn);
  }

  /** The first move of the variation that leaves the game as played, if such a line is on show. */
  get departure() {
    return this.end.path.find((node) => node.startsVariation);
  }

  /** An empty table has no move to undo, so Undo leads to the game before it. */
  get undoLeavesChapter() {
    return this.hasEarlierChapter && !this.root.children.length;
  }

  reviewOf(node) {
    return this.showReview ? this.knowledge.reviewOf(node) : undefined;
  }

  /** Sets a table from the address. The computer never moves on it unasked. */
  open(table, { brokenLink, hasEarlierChapter }) {
    this.#set(table);
    this.update({ brokenLink, hasEarlierChapter, problem: "", notice: null });
  }

  openPasted(table, note = "") {
    this.#startChapter(`Game opened. ${note}`, () => this.#set({ ...table, paused: true }));
  }

  /** A table with these moves, and the present players as far as they can play on its board. */
  tableOf(geometry, moves = []) {
    const end = moves.reduce((node, column) => node.after(column), new Node(new Position(geometry)));
    const players = this.players.map((name) => (canPlayOn(geometry, name) ? name : EXPERT));
    return { node: end, end, players, showReview: false };
  }

  newGame(geometry = this.geometry) {
    this.#startChapter("New game.", () => {
      this.#set(this.tableOf(geometry));
      this.paused = false;
    });
  }

  setPlayers(players) {
    this.#startChapter("Players changed.", () => {
      this.players = players;
      this.paused = false;
      this.#pauseAtComputersTurn();
    });
  }

  /** Gives the user one side, and the other to the agent that is playing, if any is. */
  takeSide(player) {
    const agent = this.players.find((name) => name !== HUMAN) ?? EXPERT;
    this.setPlayers(player === 1 ? [HUMAN, agent] : [agent, HUMAN]);
  }

  /** A move for the computer's side pauses it. */
  drop(column) {
    if (!this.position.canPlay(column)) return;
    this.#act(() => {
      this.#pauseAtComputersTurn();
      this.#show(this.node.after(column));
    });
  }

  follow(line) {
    this.goTo(line.reduce((node, column) => node.after(column), this.node));
  }

  /** Arriving at the computer's turn pauses it. */
  goTo(node) {
    this.#act(() => {
      this.#show(node);
      this.#pauseAtComputersTurn();
    });
  }

  step(plies) {
    this.goTo(this.end.path[Math.max(0, this.position.ply + plies)] ?? this.end);
  }

  /** A step of one ply, or of two if that passes over a move of the computer in a running game. */
  stepToOwnTurn(direction) {
    const skips = !this.paused && this.#isHumansTurn && this.hasAgent;
    this.step(skips ? 2 * direction : direction);
  }

  backToGame() {
    const fork = this.departure.parent;
    this.end = fork.end;
    this.goTo(fork);
  }

  /** Makes the line on show the game, and the game a variation. */
  promote() {
    this.#startChapter("This line is now the game.", () => {
      for (const node of this.end.path.slice(1)) node.moveToFront();
    });
  }

  deleteFromHere() {
    const { parent } = this.node;
    this.#startChapter("Moves deleted.", () => {
      this.node.remove();
      this.end = parent.end;
      this.#show(parent);
      this.#pauseAtComputersTurn();
    });
  }

  toggle(setting) {
    this.#act(() => (this[setting] = !this[setting]));
  }

  /** Opening the review again gives the moves that were not settled another try. */
  toggleReview() {
    this.knowledge.forgetUnsettled();
    this.toggle("showReview");
  }

  /** What leaves the table as it is: the aim, the effort, and news from the server. */
  update(changes = {}) {
    Object.assign(this, changes);
    for (const listener of this.#listeners) listener(this);
  }

  playAgentsMove(column, seconds) {
    const agent = this.players[this.position.player - 1];
    this.#show(this.node.after(column));
    this.knowledge.noteTime(this.node, agent, seconds);
    this.update();
  }

  get #isHumansTurn() {
    return this.players[this.position.player - 1] === HUMAN;
  }

  #pauseAtComputersTurn() {
    this.paused ||= !this.#isHumansTurn && !this.position.isOver;
  }

  #set(table) {
    Object.assign(this, table, { effort: "usual" });
    this.#pauseAtComputersTurn();
    this.aim = Math.floor((this.geometry.width - 1) / 2);
  }

  #show(node) {
    if (this.end.path[node.position.ply] !== node || !node.children.length) this.end = node.end;
    Object.assign(this, { node, effort: "usual" });
  }

  /** Something that the user did. Leaving a broken link starts a chapter, so Back leads to it. */
  #act(change, { startsChapter = Boolean(this.brokenLink), notice = null } = {}) {
    change();
    if (startsChapter) Object.assign(this, { chapter: this.chapter + 1, hasEarlierChapter: true });
    this.update({ problem: "", brokenLink: "", notice });
  }

  #startChapter(text, change) {
    this.#act(change, { startsChapter: true, notice: { text, canTakeBack: true } });
  }
}
