// The game as a URL, such as ?board=7x6&connect=4&moves=4453&x=human&o=best

import { Position } from "./game.js";

const DEFAULTS = { board: "7x6", connect: "4", moves: "", x: "human", o: "best", scores: "on" };

/** The state that a query stands for. `isAllowed` says whether a geometry is within the limits. */
export function readAddress(query, isAllowed) {
  const fields = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(query)) };
  const [, width, height] = /^(\d+)x(\d+)$/i.exec(fields.board.trim()) ?? [];
  const geometry = {
    width: Number(width),
    height: Number(height),
    connect: Number(fields.connect),
  };
  if (!isAllowed(geometry)) {
    throw new Error(`there is no board ${fields.board} with lines of ${fields.connect}`);
  }
  const game = replay(geometry, fields.moves);
  const ply = /^\d+$/.test(fields.ply) ? Math.min(Number(fields.ply), game.ply) : game.ply;
  return { game, ply, players: [fields.x, fields.o], showScores: fields.scores !== "off" };
}

export function writeAddress({ game, ply, players, showScores }) {
  const { width, height, connect } = game.geometry;
  const query = new URLSearchParams({
    board: `${width}x${height}`,
    connect,
    x: players[0],
    o: players[1],
  });
  if (game.ply)
    query.set("moves", game.moves.map((column) => column + 1).join(width > 9 ? "," : ""));
  if (ply < game.ply) query.set("ply", ply);
  if (!showScores) query.set("scores", "off");
  return `?${query}`.replace(/%2C|%3A/g, decodeURIComponent);
}

function replay(geometry, text) {
  const moves = text.replace(/^\[|\]$|^-$/g, "").trim();
  const separated = geometry.width > 9 || /[,\s]/.test(moves);
  let position = new Position(geometry);
  for (const move of moves.split(separated ? /[,\s]+/ : "").filter(Boolean)) {
    if (!/^\d+$/.test(move) || !position.canPlay(move - 1)) {
      throw new Error(`move ${position.ply + 1} cannot go in column ${move.slice(0, 20)}`);
    }
    position = position.play(move - 1);
  }
  return position;
}
