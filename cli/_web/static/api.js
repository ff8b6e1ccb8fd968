// Questions for the server. Aborting a request's signal stops its search.

export async function ask(route, fields, signal) {
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(fields),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Is cnsolve serve still running?");
  });
  if (response.status === 413) throw new Error("That is too long to be a game.");
  if (!response.ok) throw new Error((await response.text()) || "The server failed.");
  return response.json();
}

export const askAbout = (route, { position }, fields, signal) =>
  ask(route, { ...position.geometry, moves: position.moves, ...fields }, signal);
