// Questions for the server. Aborting a request's signal stops its search.

const answered = new Set();

/** Whether the server has answered on this geometry, and so has compiled for it. */
export const hasAnswered = (geometry) => answered.has(JSON.stringify(geometry));

async function ask(route, { geometry, moves }, fields, signal) {
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...geometry, moves, ...fields }),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Is cnsolve serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  answered.add(JSON.stringify(geometry));
  return response.json();
}

export const analyse = (position, time, signal) => ask("analyse", position, { time }, signal);
export const chooseMove = (position, agent, signal) => ask("move", position, { agent }, signal);
