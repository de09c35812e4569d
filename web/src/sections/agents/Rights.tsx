import { useQuery } from "@tanstack/react-query";
import type { Member, Reach, Right } from "../../backend/types";
import { useBackend } from "../../data";
import { Choice, Choices } from "../../parts/Fields";
import type { Filled } from "../../parts/Form";

const GLOBAL = "global";

const RIGHTS: { value: Right; label: string; hint: string }[] = [
  { value: "add", label: "Add", hint: "Store files, cards and secrets of its own." },
  { value: "delete", label: "Delete", hint: "Erase those, and replace what you put among them." },
  { value: "share", label: "Share", hint: "Send them to outsiders." },
];

export const rightsOf = (filled: Filled) => ["read", ...filled.ticked("rights")] as Right[];

export function reachOf(filled: Filled): Reach {
  return { projects: filled.ticked("projects"), memory: filled.ticked("memory").length > 0 };
}

export function RightsFields({ of }: { of: Pick<Member, "rights" | "projects" | "memory"> }) {
  const [rights, given] = [of.rights, of.projects ?? []];
  const { secrets } = useBackend();
  const stored = useQuery({ queryKey: ["secrets"], queryFn: async () => (await secrets?.list()) ?? [] }).data ?? [];
  const projects = new Set([...given, ...stored.map(({ project }) => project ?? GLOBAL)]);
  return (
    <>
      <Choices legend="In its own spaces it may">
        <Choice type="checkbox" label="Read" defaultChecked disabled />
        {RIGHTS.map((right) => (
          <Choice
            key={right.value}
            type="checkbox"
            name="rights"
            defaultChecked={rights.includes(right.value)}
            {...right}
          />
        ))}
      </Choices>
      <Choices legend="It may also use">
        <Choice type="checkbox" name="memory" label="Your cards" defaultChecked={Boolean(of.memory)} />
        {[...projects].map((project) => (
          <Choice
            key={project}
            type="checkbox"
            name="projects"
            value={project}
            label={project === GLOBAL ? "The secrets outside any project" : `The secrets of ${project}`}
            defaultChecked={given.includes(project)}
          />
        ))}
      </Choices>
    </>
  );
}
