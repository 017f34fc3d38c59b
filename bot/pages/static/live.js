// Keeps a page current in place, so that what the reader has opened, focused or selected stays.

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = counterpart(next, child);
    if (!match) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== match) next = drop(next);
    next = match.nextSibling;
    patch(match, child);
  }
  while (next) next = drop(next);
}

// An element with an id is looked for further on. Any other node has to be the next one.
function counterpart(from, fresh) {
  for (let node = from; node; node = node.nextSibling) {
    if (node.nodeName === fresh.nodeName && node.id === fresh.id) return node;
    if (!fresh.id) break;
  }
  return null;
}

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

async function refresh() {
  const stale = document.getElementById("stale");
  try {
    // The address may hold a password, which `fetch` refuses. The browser sends it anyway.
    const reply = await fetch(location.origin + location.pathname + location.search);
    if (!reply.ok) throw new Error(reply.statusText);
    patch(document.body, new DOMParser().parseFromString(await reply.text(), "text/html").body);
  } catch {
    stale.hidden = false;
  }
  schedule();
}

function schedule() {
  const seconds = Number(document.body.dataset.refresh);
  if (seconds) setTimeout(refresh, seconds * 1000);
}

schedule();
