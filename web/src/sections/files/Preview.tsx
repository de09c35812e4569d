// A file is untrusted. Text stays text, a picture is only ever an `img`, and a PDF is drawn in a frame with no origin.

import { useQuery } from "@tanstack/react-query";
import { Download, EyeOff } from "lucide-react";
import { useState } from "react";
import type { Files, Place } from "../../backend/types";
import { COSTLY, useBackend } from "../../data";
import { size } from "../../format";
import { Button } from "../../parts/Button";
import { closeDialog, Dialog } from "../../parts/Dialog";
import { Answered, Empty } from "../../parts/States";
import { IMAGE_TYPES } from "./kinds";
import { extensionOf, nameOf } from "./paths";
import { download } from "./transfers";

const MOST_TEXT = 256 * 1024;
const MOST_MEDIA = 32 * 1024 * 1024;

type Content = { text: string } | { image: string } | { pdf: Blob } | { refusal: string };

export function Preview({ file, bytes }: { file: Place; bytes: number }) {
  const { files } = useBackend();
  const name = nameOf(file.path);
  const content = useQuery({
    queryKey: ["preview", file],
    queryFn: ({ signal }) => load(files, file, bytes, signal),
    ...COSTLY,
    gcTime: 0,
  });
  function save() {
    download(files, file, bytes);
    closeDialog();
  }
  return (
    <Dialog
      wide
      title={name}
      tools={
        <Button icon={Download} onPress={save}>
          Download
        </Button>
      }
    >
      <Answered to={content}>
        {(content) => {
          if ("refusal" in content) return <NoPreview why={content.refusal} />;
          if ("image" in content) return <Picture source={content.image} name={name} />;
          if ("pdf" in content) return <Pdf content={content.pdf} name={name} />;
          return (
            <>
              <pre className="preview" tabIndex={0}>
                {content.text}
              </pre>
              {bytes > MOST_TEXT && (
                <p className="muted small">
                  The first {size(MOST_TEXT)} of {size(bytes)}.
                </p>
              )}
            </>
          );
        }}
      </Answered>
    </Dialog>
  );
}

async function load(files: Files, file: Place, bytes: number, signal: AbortSignal): Promise<Content> {
  const extension = extensionOf(file.path);
  const imageType = IMAGE_TYPES.get(extension);
  if (bytes === 0) return { refusal: "The file is empty." };
  if (!imageType && extension !== "pdf") {
    const text = decode(new Uint8Array(await (await files.read(file, MOST_TEXT, signal)).arrayBuffer()));
    return text.includes("\0")
      ? { refusal: "Text, images and PDF can be shown here. Download it to open it." }
      : { text };
  }
  if (bytes > MOST_MEDIA) return { refusal: `It is over ${size(MOST_MEDIA)}. Download it to open it.` };
  const content = await files.read(file, MOST_MEDIA, signal);
  return imageType ? { image: await dataAddress(content.slice(0, content.size, imageType)) } : { pdf: content };
}

function decode(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8").decode(bytes);
}

/** Unlike a `blob:` address it has no origin, so an SVG that is opened in a tab of its own reaches nothing. */
function dataAddress(content: Blob): Promise<string> {
  return new Promise((done, fail) => {
    const reader = new FileReader();
    reader.onload = () => done(reader.result as string);
    reader.onerror = () => fail(new Error("the picture could not be read"));
    reader.readAsDataURL(content);
  });
}

function NoPreview({ why }: { why: string }) {
  return (
    <Empty icon={EyeOff} title="No preview">
      {why}
    </Empty>
  );
}

function Picture({ source, name }: { source: string; name: string }) {
  const [isBroken, setBroken] = useState(false);
  if (isBroken) return <NoPreview why="The browser cannot read this picture." />;
  return <img className="preview" src={source} alt={name} onError={() => setBroken(true)} />;
}

const VIEWER = '<!doctype html><html lang="en"><title>PDF</title><body><script src="viewer.js"></script>';

function Pdf({ content, name }: { content: Blob; name: string }) {
  function hand(frame: HTMLIFrameElement) {
    // Keys pressed in the frame do not reach the dialog, so the viewer reports Escape.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => frame.isConnected && closeDialog();
    // A frame with no origin cannot be named.
    frame.contentWindow?.postMessage(content, "*", [port2]);
  }
  return (
    <iframe
      className="preview"
      title={name}
      sandbox="allow-scripts"
      srcDoc={VIEWER}
      onLoad={(event) => hand(event.currentTarget)}
    />
  );
}
