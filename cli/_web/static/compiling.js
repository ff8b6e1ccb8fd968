// Tells the model that the server is compiling, while a request that may compile is slow.

/** Loading compiled code takes less than this. */
const PATIENCE_MILLISECONDS = 1000;
const slowRequests = new Set();

export async function mayCompile(model, request) {
  const timer = setTimeout(() => {
    slowRequests.add(request);
    model.update({ isCompiling: true });
  }, PATIENCE_MILLISECONDS);
  try {
    return await request;
  } finally {
    clearTimeout(timer);
    if (slowRequests.delete(request)) model.update({ isCompiling: slowRequests.size > 0 });
  }
}
