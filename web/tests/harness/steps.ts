// What a person does on every page.

import { expect, type Locator, type Page } from "@playwright/test";

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function dialog(page: Page): Locator {
  return page.getByRole("dialog");
}

/** Fills in the open dialog by its labels, and presses its button. */
export async function send(page: Page, action: string, fields: Record<string, string> = {}): Promise<void> {
  for (const [label, text] of Object.entries(fields)) await dialog(page).getByLabel(label, { exact: true }).fill(text);
  await button(dialog(page), action).click();
}

/** The same, for a dialog that closes when it succeeds. */
export async function submit(page: Page, action: string, fields: Record<string, string> = {}): Promise<void> {
  await send(page, action, fields);
  await expect(dialog(page)).toBeHidden();
}

export async function close(page: Page): Promise<void> {
  await button(dialog(page), "Close").click();
  await expect(dialog(page)).toBeHidden();
}

export function upload(page: Page, name: string, content: string | Buffer): Promise<void> {
  const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
  return page.getByLabel("Upload", { exact: true }).setInputFiles(file);
}

/** Keeps all that the page's script is sent, by its back end or its worker. */
export async function overhear(page: Page): Promise<() => string> {
  const heard: string[] = [];
  await page.exposeFunction("overheard", (text: string) => heard.push(text));
  await page.addInitScript(() => {
    const { overheard } = window as unknown as { overheard: (text: string) => void };
    const { fetch: plainFetch, Worker: PlainWorker } = window;
    window.fetch = async (...request) => {
      const reply = await plainFetch(...request);
      overheard(await reply.clone().text());
      return reply;
    };
    const spelled = (_: string, part: unknown) => {
      if (part instanceof Blob) void part.text().then(overheard);
      return part instanceof ArrayBuffer || ArrayBuffer.isView(part) ? new TextDecoder().decode(part) : part;
    };
    window.Worker = class extends PlainWorker {
      constructor(script: string | URL, options?: WorkerOptions) {
        super(script, options);
        this.addEventListener("message", ({ data }) => overheard(JSON.stringify(data, spelled)));
      }
    };
  });
  return () => heard.join("\n");
}
