import { Bot, Brain, Folder, House, KeyRound, Lock, ReceiptText, WifiOff } from "lucide-react";
import { useEffect, useRef } from "react";
import { refreshLists, useBackend, useOutage, useStatus, useStorage } from "../data";
import { ActionButton } from "../parts/Button";
import { Dialogs } from "../parts/Dialog";
import { Badge, FailureText } from "../parts/Text";
import { Toasts } from "../parts/Toasts";
import { href, useRoute } from "../route";
import { Agents } from "../sections/agents/Agents";
import { Files } from "../sections/files/Files";
import { TransferPanel } from "../sections/files/TransferPanel";
import { GuideButton } from "../sections/guide/Guide";
import { Memory } from "../sections/memory/Memory";
import { Overview } from "../sections/overview/Overview";
import { STANDINGS } from "../sections/overview/standings";
import { StorageMeter } from "../sections/overview/StorageMeter";
import { Receipts } from "../sections/receipts/Receipts";
import { Secrets } from "../sections/secrets/Secrets";
import { Brand } from "./Brand";
import { Crash } from "./Crash";

const SECTIONS = [
  { path: "overview", name: "Overview", icon: House, page: Overview },
  { path: "files", name: "Files", icon: Folder, page: Files },
  { path: "memory", name: "Memory", icon: Brain, page: Memory },
  { path: "secrets", name: "Secrets", icon: KeyRound, page: Secrets },
  { path: "receipts", name: "Receipts", icon: ReceiptText, page: Receipts },
  { path: "agents", name: "Agents", icon: Bot, page: Agents },
] as const;

export function Shell() {
  const { section } = useRoute();
  const wanted = section === "receive" ? "memory" : section;
  const current = SECTIONS.find(({ path }) => path === wanted) ?? SECTIONS[0];
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = `${current.name} · Tacita`;
  }, [current]);
  useEffect(() => {
    // As after a page load: at the top, and with the keyboard at the start of the content.
    const arrive = () => {
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    };
    addEventListener("hashchange", arrive);
    return () => removeEventListener("hashchange", arrive);
  }, []);

  return (
    <div className="shell">
      <header className="side">
        <button className="button skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <Brand />
        <nav aria-label="Sections">
          {SECTIONS.map(({ path, name, icon: Icon }) => (
            <a key={path} href={href(path)} aria-current={path === current.path ? "page" : undefined}>
              <Icon /> {name}
            </a>
          ))}
        </nav>
        <Summary />
      </header>
      <TransferPanel />
      <main ref={main} tabIndex={-1}>
        <div className="page">
          <Connection />
          <Crash key={current.path}>
            <current.page />
          </Crash>
        </div>
      </main>
      <Crash>
        <Dialogs />
      </Crash>
      <Toasts />
    </div>
  );
}

function Summary() {
  const { guide, lock } = useBackend();
  const status = useStatus();
  const storage = useStorage().data;
  const standing = status.isSuccess && STANDINGS[status.data.state];
  return (
    <div className="summary">
      {standing && (
        <Badge tone={standing.tone}>
          <standing.icon /> {standing.word}
        </Badge>
      )}
      {storage && <StorageMeter storage={storage} />}
      {guide && <GuideButton guide={guide} />}
      {lock && (
        <ActionButton icon={Lock} action={() => lock().then(() => location.reload())} done="Locked">
          Lock
        </ActionButton>
      )}
    </div>
  );
}

/** Says when the back end is out of reach, and renews the lists when it is back or has synced. */
function Connection() {
  const { data, error } = useStatus();
  const outage = useOutage();
  const news = data && !error ? `${data.last_sync}` : undefined;
  const hadNews = useRef(false);
  useEffect(() => {
    if (news && hadNews.current) void refreshLists();
    hadNews.current ||= Boolean(news);
  }, [news]);

  if (!outage) return null;
  return (
    <div className="notice warn" role="alert">
      <WifiOff />
      <FailureText failure={outage} />
    </div>
  );
}
