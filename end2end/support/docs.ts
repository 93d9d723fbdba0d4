import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

export interface Page {
  /** From the top of the checkout. */
  path: string;
  /** All but the examples. */
  prose: string;
  anchors: string[];
  /** By a name such as `docs/access.md#users sh`. A section's second in that language ends in ` 2`. */
  examples: Map<string, string>;
}

const HEADING_OR_EXAMPLE =
  /^#+ (?<heading>[^\n]+)|^(?<indent> *)```(?<language>\w*)[^\n]*\n(?<text>.*?)^\k<indent>```$/gms;

/** As GitHub makes it. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

function read(path: string): Page {
  const page: Page = { path, prose: readFileSync(join(ROOT, path), "utf8"), anchors: [], examples: new Map() };
  for (const match of page.prose.matchAll(HEADING_OR_EXAMPLE)) {
    const { heading, indent, language, text } = match.groups!;
    if (heading) {
      page.anchors.push(anchorOf(heading));
      continue;
    }
    const name = `${path}#${page.anchors.at(-1)} ${language}`;
    const earlier = [...page.examples.keys()].filter((it) => it.replace(/ \d+$/, "") === name).length;
    page.examples.set(earlier ? `${name} ${earlier + 1}` : name, text.replace(new RegExp(`^${indent}`, "gm"), ""));
    page.prose = page.prose.replace(match[0], "");
  }
  return page;
}

const markdownIn = (folder: string) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

export const pages = new Map([...markdownIn("."), ...markdownIn("docs")].map((path) => [path, read(path)]));
export const examples = new Map([...pages.values()].flatMap((page) => [...page.examples]));

export function example(name: string) {
  const text = examples.get(name);
  if (text === undefined) throw new Error(`the docs have no example “${name}”`);
  return text;
}
