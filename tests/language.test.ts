// The interface in Spanish.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { post } from "../drive/site";
import { assertReflows } from "./support/axe";
import { shows, World } from "./support/world";

describe("in a Spanish browser", () => {
  // The test's browser has only its English language pack, and looks in this folder first.
  const world = new World({
    prepare: (copy) => cpSync(join(copy, "_locales/es"), join(copy, "_locales/en_US"), { recursive: true }),
  });

  test("the badge, the card, the pages and the commoner errors are in Spanish", async () => {
    world.model.script = () => 401;
    const page = await world.check(post(1, "The Earth orbits the Sun."), "#post1");
    await world.card(page, /Se detuvo en «.+no aceptó la clave/);
    world.model.script = () => undefined;
    await world.driver.click(page, "Reintentar desde ahí");
    assert.match((await world.badge(page, /^Verdadero · CRI \d\.\d\d$/)).html, /sin fuente comprobada/);
    await world.driver.click(page, "El debate");
    await world.card(page, /memoria del modelo.+DOS BANDOS.+Editar.+DEFENSOR.+Informe completo/s);

    const [{ id, report }] = await world.exported("checks");
    assert.equal(report.ruling.verdict, "TRUE");
    const app = await world.driver.openOwn(`app.html#/report/${id}`);
    await shows(app, /Cómo lo ven los dos bandos.+«Izquierda».+Antes de las pruebas.+índice de robustez/s);
    assert.equal(await app.$eval("html", (html) => html.lang), "es");
    await assertReflows(app);
    await app.goto(`${world.driver.base}app.html#/welcome`);
    await shows(app, /con un límite de 1 \$ al día/);
    await assertReflows(app);
  });
});
