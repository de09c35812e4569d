// Where a `memory send` link leads. It opens once, so only a press opens it: a link's preview must not use it up.

import { useEffect, useState, useSyncExternalStore } from "react";
import type { Memory, Review } from "../../backend/types";
import { count } from "../../format";
import { Button } from "../../parts/Button";
import { Field } from "../../parts/Fields";
import { Form, type Filled } from "../../parts/Form";
import { PageHeader, Panel } from "../../parts/Layout";
import { NeedsDaemon } from "../../parts/States";
import { Badge, Name } from "../../parts/Text";
import { toast } from "../../parts/Toasts";
import { Watched } from "../../parts/watched";
import { href, useRoute } from "../../route";
import { Flagged } from "./CardView";
import { CardFields, draftOf } from "./dialogs";
import { ownTitle } from "./title";

type Links = NonNullable<Memory["links"]>;

/** The link cannot be opened again, so its cards wait here while other pages are visited. */
const opened = new Watched<Review | null>(null);

addEventListener("beforeunload", (event) => {
  if (opened.get()) event.preventDefault();
});

export function Receive({ links }: { links?: Links }) {
  const review = useSyncExternalStore(opened.subscribe, opened.get);
  const { page: token } = useRoute();
  const [link, setLink] = useState("");
  useEffect(() => {
    if (!token) return;
    setLink(location.href);
    // The link holds a key, which should stay out of the browser's history.
    location.replace(href("receive"));
  }, [token]);

  async function open(links: Links, filled: Filled) {
    opened.set(await links.open(link || filled.text("link")));
    setLink("");
  }

  return (
    <>
      <PageHeader title="Review cards" lead="Nothing is remembered until you keep it." />
      {!links && <NeedsDaemon what="Opening a link" />}
      {links && review && <Cards review={review} links={links} />}
      {links && !review && (
        <div className="panel narrow">
          <Form submit="Open link" onSubmit={(filled) => open(links, filled)}>
            {link ? (
              <p>Somebody sent you cards. The link opens once, and lasts 10 minutes.</p>
            ) : (
              <Field
                label="Link"
                name="link"
                required
                hint={
                  <>
                    From <code>tacita memory send</code>. It opens once, and lasts 10 minutes.
                  </>
                }
              />
            )}
          </Form>
        </div>
      )}
    </>
  );
}

function Cards({ review: { cards, readers }, links }: { review: Review; links: Links }) {
  const [kept, setKept] = useState([...cards.entries()]);

  function leave(news: string) {
    opened.set(null);
    location.assign(href("memory"));
    toast(news);
  }
  async function keep(filled: Filled) {
    await links.keep(kept.map(([index]) => draftOf(filled, `${index}.`)));
    leave(`${count(kept.length, "card")} kept`);
  }

  return (
    <div className="beside">
      <Panel title="Who can read them">
        <ul className="lines">
          {readers.map(({ name, role }, index) => (
            <li key={index} className="row">
              <span className="grow">
                <Name>{name}</Name>
              </span>{" "}
              <Badge>{role}</Badge>
            </li>
          ))}
        </ul>
      </Panel>
      <Form
        submit={`Keep ${count(kept.length, "card")}`}
        onSubmit={keep}
        beside={<Button onPress={() => leave("Cards discarded")}>Discard all</Button>}
      >
        {kept.map(([index, card]) => (
          <Panel
            key={index}
            title={`Card ${index + 1}`}
            tools={
              kept.length > 1 && (
                <Button look="quiet" onPress={() => setKept(kept.filter(([other]) => other !== index))}>
                  Leave out
                </Button>
              )
            }
          >
            {card.flagged && (
              <p>
                <Flagged />
              </p>
            )}
            <CardFields card={{ ...card, title: ownTitle(card) }} prefix={`${index}.`} />
          </Panel>
        ))}
      </Form>
    </div>
  );
}
