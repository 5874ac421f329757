// The gallery's sources, as text.
import starter from "../starter.ts?raw";

export interface Example {
  readonly name: string;
  readonly title: string;
  readonly summary: string;
  readonly source: string;
}

const gallery = import.meta.glob<string>("../../src/gallery/*.ts", { query: "?raw", import: "default", eager: true });

function exampleOf([path, source]: [string, string]): Example {
  const name = /([^/]+)\.ts$/.exec(path)![1];
  const title = name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");
  return { name, title, summary: /^\/\/ (.*)/.exec(source)![1], source };
}

export const EXAMPLES = Object.entries({ "ripple.ts": starter, ...gallery }).map(exampleOf);
