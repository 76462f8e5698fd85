import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Tabs } from "../parts/fields.js";
import { DoctorCard } from "./doctor-card.js";
import { DrillCard } from "./drill-card.js";
import { MatrixCard } from "./matrix-card.js";
import { MysteryCard } from "./mystery-card.js";
import { Switches } from "./switches.js";

export function FaultsView(): VNode {
  const [shown, setShown] = useState("Switches");
  return (
    <div class="stack page">
      <div class="row">
        <Tabs label="Part" options={["Switches", "Drills"]} value={shown} onChange={setShown} />
      </div>
      <div class="faults" hidden={shown !== "Switches"}>
        <DoctorCard />
        <Switches />
      </div>
      <div class="drills" hidden={shown !== "Drills"}>
        <DrillCard />
        <MatrixCard />
        <MysteryCard />
      </div>
    </div>
  );
}
