// What the extension and the preview's page say to each other.

import type { ModelPreview } from "../protocol";

export type Tab = "diagram" | "cfamt";

export interface Content {
  uri: string;
  models: ModelPreview[];
  /** Why the models are missing, partial or out of date. */
  notice?: string;
}

export interface Choice {
  model?: string;
  tab: Tab;
}

export type ToPage = ({ type: "content" } & Content) | ({ type: "choose" } & Choice);

export type FromPage =
  | { type: "ready" }
  | { type: "chosen"; model: string }
  | { type: "reveal"; model: string; kind: "nodes" | "edges"; id: string };
