// Chooses a second jump, from this clip or from another of the athlete's.

import { get } from "../api.js";
import { el, field, fill } from "../dom.js";
import { Status } from "../status.js";
import { day } from "../wording.js";
import { nameOf, numbered } from "./list.js";

export function comparison(review, onChange) {
  const status = new Status();
  const [first, second] = [el("select"), el("select")];
  const whichJump = Object.assign(field("Its jump", second), { hidden: true });
  const [here, elsewhere] = [el("optgroup", { label: "In this clip" }), el("optgroup", { label: "In another clip" })];
  let own = [], clips = [], theirs = [], athlete;
  first.append(el("option", { value: "" }, "Nothing"), here, elsewhere);

  const option = (jump) => {
    const text = [nameOf(jump), jump.measures.air_time_s?.value].filter(Boolean).join(" · ");
    return el("option", { value: jump.number }, text);
  };
  const clip = () => clips.find((each) => each.id === first.value);

  async function listClips() {
    if (athlete === review.recording.athlete_id) return;
    athlete = review.recording.athlete_id;
    const entries = athlete ? await get(`/api/recordings?most=10000&athlete_id=${athlete}`) : [];
    clips = entries.filter(({ id, task, summary }) => summary && task === review.task.name && id !== review.recording.id);
    const text = ({ date, files }) => `${day(date)} · ${files[0].split("/").pop()}`;
    const none = el("option", { disabled: true }, athlete ? "The athlete has no other" : "Name the athlete first");
    fill(elsewhere, clips.length ? clips.map((each) => el("option", { value: each.id }, text(each))) : none);
  }

  first.onfocus = first.onpointerenter = () => listClips().catch(() => (athlete = undefined));
  second.onchange = onChange;
  first.onchange = async () => {
    const wanted = clip();
    [theirs, whichJump.hidden] = [[], true];
    fill(status.node);
    if (wanted) {
      await status.attempt("Opening…", async () => {
        const { jumps } = numbered(await get(`/api/recordings/${wanted.id}/jumps`));
        if (wanted !== clip()) return;
        theirs = jumps.filter((each) => each.number);
        if (!theirs.length) throw new Error("That clip has no jump.");
        fill(second, theirs.map(option));
        whichJump.hidden = theirs.length < 2;
      });
    }
    onChange();
  };

  function offer(jumps, shown) {
    const { value } = first;
    own = jumps.filter((each) => each !== shown);
    fill(here, own.map(option)).hidden = !own.length;
    first.value = value;
    if (first.selectedIndex < 0) first.value = "";
    first.onfocus();
  }

  function chosen() {
    const [jumps, select] = clip() ? [theirs, second] : [own, first];
    const jump = jumps.find((each) => String(each.number) === select.value);
    if (!jump) return null;
    if (!clip()) return { path: review.path, name: nameOf(jump), jump };
    return { path: `/api/recordings/${clip().id}`, name: `${day(clip().date)} · ${nameOf(jump)}`, jump };
  }

  return { fields: [field("Compare with", first), whichJump, status.node], offer, chosen };
}
