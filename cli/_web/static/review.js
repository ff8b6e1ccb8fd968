// Draws the review of the line on show: the result through the game, and the mistakes.

import { byId, enable, fill, newButton, setText } from "./dom.js";
import { counted, resultInWords } from "./wording.js";

export function drawReview(model) {
  const moves = model.end.path.slice(1).map((node) => ({ node, review: model.reviewOf(node) }));
  const withVerdict = (verdict) => moves.filter(({ review }) => review?.verdict === verdict);
  const [mistakes, unsettled] = [withVerdict("mistake"), withVerdict("unsettled")];
  const done = moves.filter(({ review }) => review).length;

  byId("findings").hidden = !model.showReview;
  byId("graph").hidden = !model.showReview;
  enable("review", moves.length || model.showReview);
  byId("review").classList.toggle("urged", model.position.isOver && !model.showReview);
  setText(byId("review"), model.showReview ? "Close review" : "Review game");
  setText(
    byId("review-summary"),
    done < moves.length ? `Reviewing: ${done} of ${moves.length} moves…` : summary(mistakes, unsettled),
  );
  fill(byId("graph"), moves, newBar, (bar, move) => drawBar(bar, move, model.node));
  fill(byId("mistakes"), mistakes, newButton, (button, { node, review }) => {
    button.dataset.key = node.parent.key;
    setText(button, `Move ${review.ply + 1}: ${review.remark}.`);
  });
}

function summary(mistakes, unsettled) {
  const found = mistakes.length ? counted(mistakes.length, "mistake") : "No mistakes";
  if (!unsettled.length) return `${found}.`;
  return `${found} found; ${counted(unsettled.length, "move")} could not be settled in the time.`;
}

/** The list of moves leads to the same places, so the keyboard passes over the graph. */
const newBar = () => Object.assign(newButton(), { tabIndex: -1 });

/** The result after a move, upwards if it favours X. */
function drawBar(bar, { node, review }, current) {
  const forX = review ? review.expected_after * (review.player === 1 ? 1 : -1) : 0;
  const result = review ? resultInWords(review.player, review.outcome_after, review.expected_after) : "not reviewed yet";
  bar.title = bar.ariaLabel = `After move ${node.position.ply}: ${result}`;
  bar.ariaCurrent = node === current ? "step" : null;
  bar.style.setProperty("--for-x", forX);
  bar.classList.toggle("estimate", review?.outcome_after === null);
  bar.classList.toggle("drawn", review?.outcome_after === 0);
  Object.assign(bar.dataset, { key: node.key, player: forX < 0 ? 2 : 1, verdict: review?.verdict ?? "" });
}
