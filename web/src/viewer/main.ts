// Draws a PDF that the page hands it. It runs in a sandboxed frame, which reaches neither the page nor its keys.

import { getDocument, type PDFPageProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
// A frame with no origin cannot start a worker. Loaded here, pdf.js parses on this thread.
import "pdfjs-dist/legacy/build/pdf.worker.mjs";

const MOST_PAGES = 50;
const MOST_PIXELS = 4_000_000;

Object.assign(document.body.style, { margin: "16px", font: "15px system-ui, sans-serif", textAlign: "center" });
Object.assign(document.documentElement.style, { background: "#525659", color: "#fff" });

addEventListener("message", ({ source, data, ports: [page] }) => {
  if (source !== parent || !(data instanceof Blob)) return;
  addEventListener("keydown", ({ key }) => key === "Escape" && page?.postMessage(null));
  show(data).catch(() => say("This PDF cannot be shown. It may be damaged, or need a password."));
});

async function show(content: Blob) {
  const pdf = await getDocument({ data: await content.arrayBuffer(), useWasm: false }).promise;
  for (let number = 1; number <= Math.min(pdf.numPages, MOST_PAGES); number++) await draw(await pdf.getPage(number));
  if (pdf.numPages > MOST_PAGES) say(`The first ${MOST_PAGES} of ${pdf.numPages} pages. Download it to read on.`);
}

async function draw(page: PDFPageProxy) {
  const { width, height } = page.getViewport({ scale: 1 });
  // The frame may not have its size yet, so every page is drawn sharp enough for the widest.
  const viewport = page.getViewport({ scale: Math.min(1400 / width, Math.sqrt(MOST_PIXELS / (width * height))) });
  const canvas = Object.assign(document.createElement("canvas"), { width: viewport.width, height: viewport.height });
  Object.assign(canvas.style, { display: "block", width: "100%", maxWidth: "820px", margin: "0 auto 16px" });
  await page.render({ canvas, viewport }).promise;
  // A canvas's text is what a screen reader gets.
  const { items } = await page.getTextContent();
  canvas.textContent = items.map((item) => ("str" in item ? item.str : "")).join(" ");
  document.body.append(canvas);
  page.cleanup();
}

function say(text: string) {
  document.body.append(Object.assign(document.createElement("p"), { textContent: text }));
}
