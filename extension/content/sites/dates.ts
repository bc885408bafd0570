// A post's date, where its site has no <time>: from its id, or from its age in the page's language.

const SECONDS = {
  second: 1,
  minute: 60,
  hour: 3_600,
  day: 86_400,
  week: 604_800,
  month: 2_629_800,
  year: 31_557_600,
};
type Unit = keyof typeof SECONDS;
const UNITS = Object.keys(SECONDS) as Unit[];
const SHORT: Record<string, Unit> = {
  s: "second",
  m: "minute",
  h: "hour",
  d: "day",
  w: "week",
  mo: "month",
  y: "year",
  yr: "year",
};
const EARLIEST = Date.UTC(2005, 0);

/** `undefined` for a time at which no post was written. */
export function plausible(milliseconds: number): string | undefined {
  const fits = milliseconds > EARLIEST && milliseconds < Date.now() + SECONDS.day * 1000;
  return fits ? new Date(milliseconds).toISOString() : undefined;
}

/** X's and LinkedIn's ids begin with their time. */
export function fromId(id: string | null | undefined, epoch = 0): string | undefined {
  const digits = id?.match(/\d{18,19}$/)?.[0];
  return digits ? plausible(Number(BigInt(digits) >> 22n) + epoch) : undefined;
}

let formats: Intl.RelativeTimeFormat[] | undefined;

function pageFormats(): Intl.RelativeTimeFormat[] {
  const language = document.documentElement.lang.match(/^[a-z]{2,3}\b/i)?.[0] ?? "en";
  formats ??= (["long", "short"] as const).map((style) => new Intl.RelativeTimeFormat(language, { style }));
  return formats;
}

/** "3 days ago", "hace 3 días" or "3d". It is only as exact as its unit. */
export function fromAge(label: string | null | undefined): string | undefined {
  const even = (text: string) => text.replace(/\s+/g, " ").trim().toLowerCase();
  const text = even(label ?? "");
  const [, digits, letters = ""] = text.match(/(\d{1,3})([a-z]{1,2}\b)?/) ?? [];
  if (!digits) return undefined;
  const says = (unit: Unit) => pageFormats().some((own) => text.includes(even(own.format(-digits, unit))));
  const unit = UNITS.find(says) ?? (text.startsWith(digits) ? SHORT[letters] : undefined);
  return unit && plausible(Date.now() - Number(digits) * SECONDS[unit] * 1000);
}
