// A browser with the extension, a scripted model and a site, shared by one file's tests.

import { after, afterEach, before, beforeEach } from "node:test";
import type { Page } from "puppeteer-core";
import { Driver, type Launch, until } from "../../drive/browser";
import type { Island } from "../../drive/islands";
import { type Site, site } from "../../drive/site";
import { type Model, scriptedModel } from "./servers";

export class World {
  driver!: Driver;
  model!: Model;
  site!: Site;
  private defaults?: object;

  constructor(private readonly launch: Launch = {}) {
    before(async () => {
      [this.model, this.site] = await Promise.all([scriptedModel(), site()]);
      await this.start();
      this.defaults = await this.driver.ask({ kind: "settings" });
    });
    beforeEach(async () => {
      Object.assign(this.model, { script: () => undefined, prompts: [], origins: [] });
      for (const store of ["checks", "log", "self_tests", "library"])
        await this.driver.ask({ kind: "clear", store });
      await this.driver.ask({ kind: "batch", request: { kind: "discard" } });
      await this.driver.switchSite(this.site.url, false);
      await this.driver.configure({
        ...this.defaults,
        debate: null,
        whole_protocol: false,
        endpoint: { url: this.model.url, model: "scripted" },
        sources: { wikipedia: false },
      });
    });
    afterEach(async () => {
      const control = await this.driver.control();
      for (const page of await this.driver.browser.pages()) if (page !== control) await page.close();
    });
    after(async () => {
      await this.driver?.close();
      this.model.close();
      this.site.close();
    });
  }

  async start(): Promise<void> {
    this.driver = await Driver.launch({ offline: true, ...this.launch });
  }

  /** Opens a page, selects the element and checks it. */
  async check(body: string, selector: string | null, headers?: Record<string, string>): Promise<Page> {
    const page = await this.driver.open(this.site.page(body, headers));
    await this.driver.check(page, selector);
    return page;
  }

  /** Imports these rows, switches the site on, and opens a page of it. */
  async feed(body: string, library: object[]): Promise<Page> {
    const text = library.map((row) => JSON.stringify(row)).join("\n");
    if (text) await this.driver.ask({ kind: "import", name: "library.jsonl", text });
    await until("the library's vectors", async () => {
      return (await this.driver.ask<{ waiting: number }>({ kind: "library", query: "" })).waiting === 0;
    });
    await this.driver.switchSite(this.site.url, true);
    return this.driver.open(this.site.page(body));
  }

  badge(page: Page, text: string | RegExp, seconds?: number): Promise<Island> {
    return until(
      `a badge with ${text}`,
      async () => (await this.driver.badges(page)).find((badge) => badge.text.match(text)),
      seconds,
    );
  }

  async card(page: Page, text: string | RegExp): Promise<Island> {
    let last: Island | undefined;
    const probe = async () => {
      last = await this.driver.card(page);
      return last?.text.match(text) ? last : undefined;
    };
    return until(`a card with ${text}`, probe).catch((error) =>
      Promise.reject(new Error(`${error.message}. It has: ${last?.text}`)),
    );
  }

  /** Opens the card's debate, and waits for `text` in the card. */
  async debate(page: Page, text: string | RegExp): Promise<Island> {
    await this.driver.click(page, "The debate");
    return this.card(page, text);
  }

  async exported(store: string) {
    const lines = await this.driver.ask<string>({ kind: "export", store });
    return lines
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  /** Checks a typed claim, and opens its finished report. */
  async report(text: string): Promise<Page> {
    const page = await this.driver.openOwn(
      `app.html#/report/${await this.driver.ask<string>({ kind: "start", text })}`,
    );
    await page.waitForSelector("#camps");
    return page;
  }
}

export async function shows(page: Page, text: string | RegExp, within = "main"): Promise<void> {
  const read = () => page.$eval(within, (element) => (element as HTMLElement).innerText).catch(() => "");
  await until(`${text} in ${within}`, async () => (await read()).match(text), 30).catch(async (error) => {
    throw new Error(`${error.message}. It has: ${await read()}`);
  });
}

export async function press(page: Page, label: string, within = "main"): Promise<void> {
  await page.bringToFront();
  const control = await page.waitForSelector(
    `${within} :is(button, summary)::-p-text(${JSON.stringify(label)})`,
  );
  // At the window's edge, it could lie under a sticky bar.
  await control?.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await control?.click();
}

/** Fills the field with this label, as typing and leaving it would. */
export async function fill(page: Page, label: string, value: string): Promise<void> {
  const field = await page.waitForSelector(`xpath///label[span[1][.=${JSON.stringify(label)}]]/*[2]`);
  await field?.evaluate((element, value) => {
    (element as HTMLInputElement).value = value;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  }, value);
}
