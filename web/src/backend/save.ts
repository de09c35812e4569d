/** Hands `content` to the browser's downloads. */
export function save(content: Blob, name: string): void {
  // A type that no browser renders, so that the address can never become a page of this origin.
  const url = URL.createObjectURL(content.slice(0, content.size, "application/octet-stream"));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
