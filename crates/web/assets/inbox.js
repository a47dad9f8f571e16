// Keeps the development inbox current by fetching its own page again.

const POLL_MS = 2000;
const list = document.getElementById("mails");
const status = document.getElementById("inbox-status");
const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

// The server's markup, since the live list differs once times are local or a mail is open.
let shown = list.innerHTML;

function localiseTimes() {
  for (const time of list.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    if (!Number.isNaN(date.getTime())) time.textContent = format.format(date);
  }
}

async function refresh() {
  const response = await fetch(location.href, { cache: "no-store" });
  if (!response.ok) return;
  const latest = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("mails");
  if (!latest || latest.innerHTML === shown) return;
  shown = latest.innerHTML;
  list.replaceChildren(...latest.childNodes);
  localiseTimes();
  const subject = list.querySelector("article h2");
  status.textContent = subject ? `New mail: ${subject.textContent}` : "";
}

async function poll() {
  // The server may be restarting; the next round tries again.
  await refresh().catch(() => {});
  setTimeout(poll, POLL_MS);
}

localiseTimes();
setTimeout(poll, POLL_MS);
