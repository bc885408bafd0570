// `cargo xtask bench matching`: what a feed of ordinary posts costs the processor, and the extension's memory.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Driver, type Launch, until } from "../drive/browser";
import { post, site } from "../drive/site";
import { IDLE_MS } from "../extension/embedder";
import { embedded, type Figures, fillerEntries, importRows, isChrome, options, run } from "./common";
import { addPeer, callInPage } from "./encoder/peer";
import { readPosts } from "./posts";
import { extensionMemory, processorSeconds } from "./processes";

const ONE_MATCH_IN = 20;
const WARM_UP = 3;

function rows<Row>(file: string): Row[] {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

const ordinary = ["chatter-train", "no-claims"].flatMap((name) =>
  rows<{ text: string }>(`evals/${name}.jsonl`),
);
const pairs = rows<{ text: string; claim: string; same: boolean }>("evals/pairs-social.jsonl").filter(
  (pair) => pair.same,
);
const feed = ordinary.map(({ text }, at) =>
  at % ONE_MATCH_IN === 0 ? `${pairs[WARM_UP + at / ONE_MATCH_IN]?.text}` : text,
);
const claims = [...new Set(pairs.slice(0, 60).map((pair) => pair.claim))];
const server = await site();

/** Shows the posts, and then a claim word for word. Its badge comes last, since posts are answered in order. */
async function read(driver: Driver, texts: string[], last: string): Promise<number> {
  const small = "<style>article { position: fixed; top: 0 }</style>";
  const html = [...texts, last].map((text, at) => post(at, text.replaceAll("<", "&lt;"))).join("");
  const page = await driver.open(server.page(small + html));
  await until("the last badge", () => page.$(`#post${texts.length} + [data-crucible=badge]`), 600);
  const badges = (await page.$$("[data-crucible=badge]")).length - 1;
  await page.close();
  return badges;
}

/** In a browser of its own, since what an import and its page leave in memory is no part of scrolling. */
async function fillLibrary(launch: Launch): Promise<void> {
  const driver = await Driver.launch(launch);
  const others = options.library
    ? rows<object>(options.library)
    : fillerEntries(readPosts(options.posts).posts, 0, 10_000);
  await importRows(driver, [...claims.map((claim) => ({ claim, verdict: "False" })), ...others]);
  await embedded(driver);
  await driver.switchSite(server.url, true);
  await driver.close();
}

async function measure(driver: Driver): Promise<Figures> {
  if (!isChrome) return { processor_ms_a_post: null };
  const warming = pairs.slice(0, WARM_UP).map((pair) => pair.text);
  await read(driver, warming, `${claims.at(-1)}`);

  const { process } = await extensionMemory(driver);
  const spent = async () => (await processorSeconds(driver)).get(process) ?? Number.NaN;
  const cost = async (work: () => Promise<number>): Promise<[number, number]> => {
    const [before, count] = [await spent(), await work()];
    return [(1000 * ((await spent()) - before)) / feed.length, count];
  };
  const [own, badges] = await cost(() => read(driver, feed, `${claims.at(-2)}`));
  const busy = await extensionMemory(driver);
  await sleep(IDLE_MS + 10_000);
  const idle = await extensionMemory(driver);
  const embed = (texts: string[]) => callInPage<number>(driver, "page", "embedWithPeer", texts);
  await embed(feed.slice(0, 20));
  const [peer] = await cost(() => embed(feed));
  return {
    posts: feed.length,
    repeats: Math.ceil(feed.length / ONE_MATCH_IN),
    badges,
    processor_ms_a_post: own,
    peer_embedding_ms_a_post: peer,
    times_less_than_peer: peer / own,
    memory_mib: busy.mebibytes,
    idle_memory_mib: idle.mebibytes,
  };
}

const models = options.small ? ["entailer"] : ["entailer", "ranker", "verifier"];
const prepare = (extension: string) => addPeer(extension, { int8: options.int8 });
const folder = mkdtempSync(join(tmpdir(), "crucible-"));
try {
  if (isChrome) await fillLibrary({ folder, offline: true });
  await run("matching", measure, { folder, models, prepare });
} finally {
  server.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
