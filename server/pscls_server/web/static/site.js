// Three comforts: dropping files, sending large files in pieces, and following a job.
// Every page works without them.

const PIECE_BYTES = 8 * 2 ** 20;
const TRIES = 5;

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

async function find(response, selector) {
  const html = (await response?.text()) ?? "";
  return new DOMParser().parseFromString(html, "text/html").querySelector(selector);
}

async function problemIn(response) {
  return (await find(response, "[role=alert]"))?.textContent ?? "The server cannot be reached.";
}

function acceptDrops(input) {
  const show = (dragging) => document.body.classList.toggle("dragging", dragging);
  addEventListener("dragleave", () => show(false));
  for (const name of ["dragover", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files") || event.target.type === "file") return;
      event.preventDefault();
      show(name === "dragover");
      if (name === "drop") input.files = event.dataTransfer.files;
    });
  }
}

async function putPiece(form, address, body) {
  const headers = { "X-CSRFToken": form.elements.csrf_token.value };
  for (let tries = 1; ; tries++) {
    const response = await fetch(address, { method: "PUT", headers, body }).catch(() => null);
    if (response?.ok) return;
    if (response?.status < 500 || tries === TRIES) throw new Error(await problemIn(response));
    await pause(tries);
  }
}

async function sendAhead(form, chosen, total) {
  const meter = form.querySelector("progress");
  Object.assign(meter, { hidden: false, max: total, value: 0 });
  const references = [];
  for (const [field, file] of chosen) {
    const upload = crypto.getRandomValues(new Uint32Array(4)).join("-");
    for (let offset = 0; offset === 0 || offset < file.size; offset += PIECE_BYTES) {
      const piece = file.slice(offset, offset + PIECE_BYTES);
      await putPiece(form, `${form.dataset.uploads}${upload}?offset=${offset}&size=${file.size}`, piece);
      meter.value += piece.size;
    }
    references.push([`${field}.name`, file.name], [`${field}.upload`, upload]);
  }
  return references;
}

function sendLargeFilesInPieces(form) {
  let sending = false;
  form.addEventListener("submit", async (event) => {
    const chosen = [...new FormData(form)].filter(([, value]) => value instanceof File && value.name);
    const total = chosen.reduce((sum, [, file]) => sum + file.size, 0);
    if (total <= PIECE_BYTES) return;
    event.preventDefault();
    if (sending) return;
    sending = true;
    const problem = form.querySelector(".notice");
    problem.textContent = "";
    try {
      const references = await sendAhead(form, chosen, total);
      const swap = ({ formData }) => {
        for (const [field] of chosen) formData.delete(field);
        for (const reference of references) formData.append(...reference);
      };
      form.addEventListener("formdata", swap, { once: true });
      addEventListener("pagehide", () => (sending = false));
      form.submit();
    } catch (error) {
      problem.textContent = error.message;
      form.querySelector("progress").hidden = true;
      sending = false;
    }
  });
}

async function follow(panel) {
  for (;;) {
    const response = await fetch(panel.dataset.follow).catch(() => null);
    if (!response || response.status >= 500) {
      panel.textContent = `${await problemIn(response)} Still trying…`;
      await pause(3);
      continue;
    }
    const fresh = await find(response, "[data-follow]");
    if (!fresh) return location.replace(location.pathname);
    panel.replaceChildren(...fresh.childNodes);
  }
}

document.querySelectorAll(".drop input").forEach(acceptDrops);
document.querySelectorAll("form[data-uploads]").forEach(sendLargeFilesInPieces);
document.querySelectorAll("[data-follow]").forEach(follow);
