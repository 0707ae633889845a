// Calls to the review server.

export const CONFLICT = 409;
export const GONE = 410;
export const UNCONFIRMED = 428;

const authorisation = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };

async function call(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { ...authorisation, ...options.headers } }).catch(() => {
    throw new Error("The review server does not answer. Start `formnlu review` again, and carry on here.");
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

const fetched = (name, given) => call(`api/${name}?${new URLSearchParams(given)}`);

export const get = async (name, given = {}) => (await fetched(name, given)).json();

export async function post(name, given) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(given) };
  return (await call(`api/${name}`, options)).json();
}

// Keeps the answers that were last asked for. A failure is asked for afresh.
export function cached(size, load) {
  const kept = new Map();
  return (...given) => {
    const key = given.join(" ");
    const answer = kept.get(key) ?? load(...given);
    kept.delete(key);
    kept.set(key, answer);
    answer.catch(() => kept.delete(key));
    if (kept.size > size) kept.delete(kept.keys().next().value);
    return answer;
  };
}

export const picture = cached(8, async (id, number) => {
  const response = await fetched("page", { id, number });
  const [image, scale] = [await createImageBitmap(await response.blob()), Number(response.headers.get("Scale"))];
  return { image, scale, width: image.width / scale, height: image.height / scale };
});

// It is called with the view's `header_stamp` too, which only the cache looks at.
export const context = cached(8, (id) => get("context", { id }));
