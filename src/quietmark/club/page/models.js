// Which models this Quietmark holds, and what they rest on.

import { call, get } from "./api.js";
import { badge, button, el } from "./dom.js";
import { driftTable } from "./drift.js";
import { titleOf } from "./lists.js";
import { counted, plain } from "./wording.js";

export async function modelsView({ about }) {
  const [models, drift] = await Promise.all([get("/api/models"), get("/api/drift")]);
  const signOut = () => call("POST", "/sign-out").then(() => location.reload());
  return [
    el("h1", "Models"),
    models.map((model) => modelCard(model, drift.filter((each) => each.model === model.name), about)),
    el(
      "div.row.apart",
      el("span.quiet.small", `Quietmark ${about.version} · `, el("a", { href: "/openapi.json" }, "API description")),
      about.has_key && button("Sign out", signOut),
    ),
  ];
}

function modelCard(model, drift, about) {
  const title = [titleOf(model.task, about), model.domain].filter(Boolean).join(": ");
  return el(
    "section.card",
    el("div.row.apart", el("h2", title), badge(model.data, `Trained on ${model.data} data`)),
    el(
      "p",
      `${model.name}${model.version ? `, version ${model.version}` : ""} (${model.candidate}), `,
      `from ${counted(model.examples, "example")} of ${counted(model.athletes, "athlete")}.`,
    ),
    model.profile === "smoke" && el("p.notice.warn", "It comes from a test run. Do not coach by it."),
    model.notes.map((note) => el("p.quiet.small", plain(note))),
    driftTable(drift),
  );
}
