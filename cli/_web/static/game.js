// The rules, so that a disc can fall without asking the server. Columns count from 0.

const DIRECTIONS = [
  [0, 1],
  [1, 0],
  [1, 1],
  [1, -1],
];

export const playerAt = (ply) => 1 + (ply % 2);
export const symbolOf = (player) => ".XO"[player];

/** An immutable position. Its discs are in the order played, with row 0 at the top. */
export class Position {
  constructor(geometry, discs = []) {
    this.geometry = geometry;
    this.discs = discs;
    this.ply = discs.length;
    this.player = playerAt(this.ply);
    this.moves = discs.map((disc) => disc.column);
    this.winningDiscs = this.ply ? this.#linesThrough(discs.at(-1)) : [];
    this.winner = this.winningDiscs[0]?.player;
    this.isOver = Boolean(this.winner) || this.ply === geometry.width * geometry.height;
  }

  canPlay(column) {
    const onBoard = Number.isInteger(column) && column >= 0 && column < this.geometry.width;
    return onBoard && !this.isOver && this.#landingRow(column) >= 0;
  }

  play(column) {
    const disc = { column, row: this.#landingRow(column), player: this.player };
    return new Position(this.geometry, [...this.discs, disc]);
  }

  #landingRow(column) {
    return this.geometry.height - 1 - this.moves.filter((move) => move === column).length;
  }

  #linesThrough(last) {
    const own = this.discs.filter((disc) => disc.player === last.player);
    const runFrom = (from, down, right) => {
      const next = own.find(
        (disc) => disc.row === from.row + down && disc.column === from.column + right,
      );
      return next ? [next, ...runFrom(next, down, right)] : [];
    };
    return DIRECTIONS.map(([down, right]) => [
      last,
      ...runFrom(last, down, right),
      ...runFrom(last, -down, -right),
    ])
      .filter((run) => run.length >= this.geometry.connect)
      .flat();
  }
}
