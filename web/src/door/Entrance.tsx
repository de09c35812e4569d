import { useEffect, useState, type ReactNode } from "react";
import { connect } from "../backend";
import { Failure } from "../backend/failure";
import type { Door } from "../backend/types";
import { BackendContext } from "../data";
import { Loading, Problem } from "../parts/States";
import { Brand } from "../shell/Brand";
import { Shell } from "../shell/Shell";
import { Create } from "./Create";
import { Join } from "./Join";
import { Unlock } from "./Unlock";

/** All that comes before the home is open. */
export function Entrance() {
  const [door, setDoor] = useState<Door | Failure>();
  useEffect(() => {
    connect().then(setDoor, (error) => setDoor(Failure.from(error)));
  }, []);

  if (door === undefined)
    return (
      <Porch title="Opening">
        <Loading />
      </Porch>
    );
  if (door instanceof Failure) {
    const retry = door.kind === "used_link" ? undefined : () => location.reload();
    return (
      <Porch title="This page cannot open">
        <Problem failure={door} retry={retry} />
      </Porch>
    );
  }
  switch (door.state) {
    case "no_home":
      return (
        <Porch title="Set up Tacita">
          <Create door={door} onPass={setDoor} />
        </Porch>
      );
    case "stranger":
      return (
        <Porch title="Add this browser">
          <Join door={door} onPass={setDoor} />
        </Porch>
      );
    case "locked":
      return (
        <Porch title="Welcome back">
          <Unlock door={door} onPass={setDoor} />
        </Porch>
      );
    case "open":
      return (
        <BackendContext value={door.backend}>
          <Shell />
        </BackendContext>
      );
  }
}

function Porch({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="porch">
      <Brand />
      <div className="panel">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
