import type { PostInfo } from "../../messages";

/** A post as a site marks it up. */
export type Post = {
  id: string | null;
  /** The element that holds its text. The badge goes after it. */
  body: Element;
  info(): PostInfo;
};

export type Adapter = {
  /** The post whose text holds `node`. */
  around(node: Node): Post | undefined;
  posts(): Post[];
  /** Whether `node` is in a private message. */
  isPrivate(node: Node): boolean;
};
