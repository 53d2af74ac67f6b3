// Shows, freezes and advances the sandbox clock.
import { action, valuesOf } from "./actions.js";
import { send } from "./api.js";
import { byId, setText } from "./dom.js";
import { dateAndTime } from "./format.js";

export function setUpClock() {
  const card = byId("clock");
  /** @param {object} change */
  const changeClock = async (change) => showClock(await send("POST", "/clock", change));
  card.addEventListener("submit", action((event) => changeClock(valuesOf(event.target))));
  byId("freeze").addEventListener("click", action(() => changeClock({ frozen: !card.classList.contains("frozen") })));
}

/** @param {Control.Clock} clock */
export function showClock({ now, frozen }) {
  byId("clock").classList.toggle("frozen", frozen);
  setText(byId("now"), dateAndTime(now));
  setText(byId("freeze"), frozen ? "Unfreeze" : "Freeze");
}
