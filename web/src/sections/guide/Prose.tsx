// As much of Markdown as the manual uses. All of it stays text: nothing becomes a link or a picture.

const BLOCK = /^```[^]*?(?:^```$|(?![^]))|^.+(?:\n(?!```).+)*/gm;
const ITEM = /^(?:-|\d+\.) /m;
const CELL_EDGE = /(?<!\\)\|/;

export function Prose({ children }: { children: string }) {
  return children.match(BLOCK)?.map((block, index) => <Block key={index} text={block} />);
}

function Block({ text }: { text: string }) {
  if (text.startsWith("```")) return <pre>{text.replace(/^```.*\n|\n```$/g, "")}</pre>;
  if (/^\|.*\n\|[ :|-]+\n/.test(text)) return <Table text={text} />;
  if (text.search(ITEM) !== 0) return <p dir="auto">{marked(text)}</p>;
  const List = text.startsWith("-") ? "ul" : "ol";
  const [, ...items] = text.split(ITEM);
  return (
    <List>
      {items.map((item, index) => (
        <li key={index}>{marked(item)}</li>
      ))}
    </List>
  );
}

function Table({ text }: { text: string }) {
  const cellsOf = (line: string) => line.split(CELL_EDGE).slice(1, -1);
  const [head = [], , ...rows] = text.split("\n").map(cellsOf);
  const drawn = (cells: string[], isHead = false) =>
    cells.map((cell, index) => {
      const Cell = isHead && cell.trim() ? "th" : "td";
      return <Cell key={index}>{marked(cell.replaceAll("\\|", "|"))}</Cell>;
    });
  return (
    <table>
      <thead>
        <tr>{drawn(head, true)}</tr>
      </thead>
      <tbody>
        {rows.map((cells, index) => (
          <tr key={index}>{drawn(cells)}</tr>
        ))}
      </tbody>
    </table>
  );
}

function marked(text: string) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("`")) return <code key={index}>{part.slice(1, -1)}</code>;
    return <strong key={index}>{marked(part.slice(2, -2))}</strong>;
  });
}
