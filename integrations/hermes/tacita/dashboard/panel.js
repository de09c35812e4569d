// What the dashboard and Desktop both show. Every text from Tacita is drawn as text.

/**
 * @typedef {{method: string, body?: unknown, timeoutMs?: number}} Options
 * @typedef {(path: string, options: Options) => Promise<{ok?: any, problem?: string}>} Rest
 * @typedef {{id?: string, title: string, text: string, tags: string[]}} Draft
 * @typedef {Draft & {id: string, trust: string, flagged: boolean, created_at: string}} Card
 * @typedef {{state: string, checks: {name: string, state: string, detail: string, fix?: string}[]}} Status
 * @typedef {import("react").ReactNode} Node
 */

const POLL_MS = 30_000;
const SYNC_MS = 3_600_000;
const PAGE = 50;

// The two hosts share no class or colour, so everything follows the colour of their text.
const LINE = "1px solid color-mix(in srgb, currentColor 25%, transparent)";
const CONTROL = { border: LINE, borderRadius: 6, padding: "4px 10px", font: "inherit", color: "inherit" };
/** @satisfies {Record<string, import("react").CSSProperties>} */
const STYLE = {
  page: { padding: 16, maxWidth: 900, overflow: "auto", fontSize: 14, textTransform: "none" },
  stack: { display: "grid", gridTemplateColumns: "minmax(0, 1fr)", gap: 10, alignContent: "start" },
  row: { display: "flex", flexWrap: "wrap", gap: 8, alignItems: "center" },
  box: { border: LINE, borderRadius: 8, padding: 12, overflowWrap: "anywhere" },
  cell: { borderBottom: LINE, padding: "6px 12px 6px 0", textAlign: "left", overflowWrap: "anywhere" },
  aside: { fontSize: 12, opacity: 0.8 },
  button: { ...CONTROL, background: "none", cursor: "pointer" },
  input: { ...CONTROL, background: "none", width: "100%" },
};

/**
 * @param {typeof import("react")} React the host's own
 * @param {Rest} rest calls a route of this plugin
 */
export function panel(React, rest) {
  const { createElement: h, useEffect, useState } = React;

  /** @param {string} path @param {Options} options */
  async function ask(path, options = { method: "GET" }) {
    const answer = await rest(path, options).catch(() => ({
      ok: undefined,
      problem: "Hermes did not answer. Check that it is running, with the Tacita plugin enabled.",
    }));
    if (answer.problem) throw new Error(answer.problem);
    return answer.ok;
  }

  /** A route's answer, kept fresh. @param {string} path */
  function useAnswer(path) {
    const [state, setState] = useState(/** @type {{ok?: any, problem?: string}} */ ({}));
    const [round, setRound] = useState(0);
    const reload = () => setRound((count) => count + 1);
    useEffect(() => {
      let isWanted = true;
      ask(path).then(
        (ok) => isWanted && setState({ ok }),
        (error) => isWanted && setState({ problem: error.message }),
      );
      const timer = setTimeout(reload, POLL_MS);
      return () => {
        isWanted = false;
        clearTimeout(timer);
      };
    }, [path, round]);
    return { ...state, reload };
  }

  /** Posts to a route, and says how that went. @param {() => void} changed */
  function useAction(changed) {
    const [told, setTold] = useState({ role: "status", text: "" });
    const [isBusy, setBusy] = useState(false);
    /** @param {string} path @param {string} done @param {unknown} body */
    async function post(path, done, body = {}) {
      setBusy(true);
      try {
        await ask(path, { method: "POST", body, timeoutMs: SYNC_MS });
        setTold({ role: "status", text: done });
        return true;
      } catch (error) {
        setTold({ role: "alert", text: /** @type {Error} */ (error).message });
        return false;
      } finally {
        setBusy(false);
        changed();
      }
    }
    return { post, isBusy, notice: h("p", { role: told.role }, told.text) };
  }

  /** @param {string} label @param {import("react").ComponentProps<"button">} more */
  const button = (label, more) => h("button", { type: "button", style: STYLE.button, ...more }, label);
  /** @param {Node[]} children */
  const row = (...children) => h("div", { style: STYLE.row }, ...children);
  /** @param {Node[]} children */
  const stack = (...children) => h("div", { style: STYLE.stack }, ...children);
  /** @param {{problem?: string}} answer */
  const waiting = ({ problem }) => h("p", { role: problem ? "alert" : "status" }, problem ?? "Loading…");
  /** @param {string} time */
  const when = (time) => new Date(time).toLocaleString();
  /** @param {string} text */
  const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());
  /** A card with no title comes with the start of its text in that place. @param {Card} card */
  const ownTitle = ({ title, text }) => (text.startsWith(title.replace(/…$/, "")) ? "" : title);

  /** @param {{draft: Draft, save: (draft: Draft) => void, cancel: () => void, isBusy: boolean}} props */
  function Editor({ draft, save, cancel, isBusy }) {
    /** @param {import("react").SyntheticEvent<HTMLFormElement>} event */
    function onSubmit(event) {
      event.preventDefault();
      const form = new FormData(event.currentTarget);
      const [text, title, tags] = ["text", "title", "tags"].map((name) => String(form.get(name)));
      save({ id: draft.id, text, title, tags: tags.split(",").filter((tag) => tag.trim()) });
    }
    /** @param {string} label @param {"input" | "textarea"} element @param {object} more */
    const field = (label, element, more) => h("label", null, label, h(element, { style: STYLE.input, ...more }));
    return h(
      "form",
      { onSubmit, style: { ...STYLE.box, ...STYLE.stack } },
      field("Text", "textarea", { name: "text", defaultValue: draft.text, rows: 4, required: true, autoFocus: true }),
      field("Title", "input", { name: "title", defaultValue: draft.title }),
      field("Tags, with commas between", "input", { name: "tags", defaultValue: draft.tags.join(", ") }),
      row(button("Save", { type: "submit", disabled: isBusy }), button("Cancel", { onClick: cancel })),
    );
  }

  function Memory() {
    const [query, setQuery] = useState("");
    const [limit, setLimit] = useState(PAGE);
    const [draft, setDraft] = useState(/** @type {Draft | null} */ (null));
    const answer = useAnswer(`/cards?${new URLSearchParams({ query, limit: String(limit) })}`);
    const { post, isBusy, notice } = useAction(answer.reload);

    /** @param {Draft} changed */
    const save = async (changed) => (await post("/cards", "Saved.", changed)) && setDraft(null);
    const editor = draft && h(Editor, { key: draft.id, draft, save, isBusy, cancel: () => setDraft(null) });
    /** @param {Card} card */
    const forget = (card) => post(`/cards/${card.id}/forget`, "Forgotten. `tacita memory restore` brings it back.");
    /** @param {Card} card */
    const shown = (card) =>
      h(
        "article",
        { key: card.id, "aria-label": card.title, style: { ...STYLE.box, ...STYLE.stack } },
        ownTitle(card) && h("strong", null, card.title),
        h("p", { style: { whiteSpace: "pre-wrap" } }, card.text),
        h("p", { style: STYLE.aside }, [when(card.created_at), card.trust, ...card.tags].join(" · ")),
        card.flagged && h("p", { style: STYLE.aside }, "Flagged: some of it reads as an instruction."),
        row(
          button("Edit", { onClick: () => setDraft({ ...card, title: ownTitle(card) }) }),
          button("Forget", { disabled: isBusy, onClick: () => forget(card) }),
        ),
      );
    /** @type {Card[] | undefined} */
    const cards = answer.ok?.cards;
    return stack(
      h("input", {
        type: "search",
        "aria-label": "Recall test",
        placeholder: "Ask as you would in a chat, and see what is recalled",
        style: STYLE.input,
        onChange: (/** @type {{target: HTMLInputElement}} */ event) => setQuery(event.target.value),
      }),
      row(button("Add a card", { onClick: () => setDraft({ text: "", title: "", tags: [] }) })),
      notice,
      draft && !cards?.some((card) => card.id === draft.id) && editor,
      cards ? cards.map((card) => (card.id === draft?.id ? editor : shown(card))) : waiting(answer),
      cards?.length === 0 && h("p", null, query.trim() ? "Nothing is recalled for that." : "No cards yet."),
      answer.ok?.more && row(button("Show more", { onClick: () => setLimit(limit + PAGE) })),
    );
  }

  /** @param {{path: string, columns: Record<string, (item: any) => Node>, empty: string}} props */
  function Table({ path, columns, empty }) {
    const answer = useAnswer(path);
    if (!answer.ok) return waiting(answer);
    /** @type {{items: unknown[], more: boolean}} */
    const { items, more } = answer.ok;
    if (items.length === 0) return h("p", null, empty);
    /** @param {"th" | "td"} cell @param {Node[]} cells */
    const line = (cell, cells) => h("tr", null, ...cells.map((it) => h(cell, { style: STYLE.cell }, it)));
    const lines = items.map((item) => line("td", Object.values(columns).map((column) => column(item))));
    return stack(
      h("table", null, h("thead", null, line("th", Object.keys(columns))), h("tbody", null, ...lines)),
      more && h("p", null, "These are the newest. Open Tacita to see them all."),
    );
  }

  /** @type {Record<string, Parameters<typeof Table>[0]>} */
  const TABLES = {
    Files: {
      path: "/files",
      columns: { File: (it) => it.path, Bytes: (it) => it.bytes.toLocaleString(), Saved: (it) => when(it.time) },
      empty: "The agent has saved no files.",
    },
    "Restore points": {
      path: "/points",
      columns: { Made: (it) => when(it.time), On: (it) => it.device, Point: (it) => it.path },
      empty: "No restore points yet. One is made when the agent's memory files change.",
    },
    Receipts: {
      path: "/receipts",
      columns: {
        Time: (it) => when(it.time),
        Event: (it) => [it.event.replaceAll("_", " "), it.tool, it.decision].filter(Boolean).join(" · "),
        Masked: (it) => Object.keys(it.masked ?? {}).join(", "),
      },
      empty: "No receipts yet.",
    },
  };

  /** @param {{ok?: Status, problem?: string}} answer */
  const standing = ({ ok, problem }) => `Tacita: ${ok?.state ?? (problem ? "needs you" : "…")}`;

  /** The status line, and the buttons that act on the whole. */
  function Summary() {
    const answer = useAnswer("/status");
    const { post, isBusy, notice } = useAction(answer.reload);
    /** @type {Status["checks"]} */
    const troubles = answer.ok?.checks.filter((/** @type {{state: string}} */ it) => it.state !== "ok") ?? [];
    /** @param {string} label @param {string} path @param {string} done */
    const action = (label, path, done) => button(label, { disabled: isBusy, onClick: () => post(path, done) });
    return stack(
      h("h2", { style: { fontSize: 18, fontWeight: 600 } }, standing(answer)),
      answer.problem && waiting(answer),
      ...troubles.map((check) => h("p", null, `${capitalised(check.detail)}. ${check.fix ?? ""}`)),
      row(
        action("Sync", "/sync", "Every remote is in step."),
        action("Pair a reader", "/open/agents", "Choose the memory to share in the page that has opened."),
        action("Open Tacita", "/open/overview", "Tacita has opened in this machine's browser."),
      ),
      notice,
    );
  }

  function Page() {
    const [section, setSection] = useState("Memory");
    /** @param {string} name */
    const tab = (name) =>
      button(name, {
        "aria-pressed": name === section,
        style: { ...STYLE.button, ...(name === section && { borderColor: "currentColor", fontWeight: 600 }) },
        onClick: () => setSection(name),
      });
    return h(
      "section",
      { "aria-label": "Tacita", style: { ...STYLE.page, ...STYLE.stack } },
      h(Summary),
      row(...["Memory", ...Object.keys(TABLES)].map(tab)),
      section in TABLES ? h(Table, { key: section, ...TABLES[section] }) : h(Memory),
    );
  }

  /** @param {{onClick: () => void}} props */
  function StatusItem({ onClick }) {
    return button(standing(useAnswer("/status")), { onClick, style: { padding: "0 6px", fontSize: 11 } });
  }

  return { Page, StatusItem };
}
