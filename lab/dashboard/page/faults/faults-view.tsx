import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Tabs } from "../parts/fields.js";
import { DoctorCard } from "./doctor-card.js";
import { DrillCard } from "./drill-card.js";
import { MatrixCard } from "./matrix-card.js";
import { MysteryCard } from "./mystery-card.js";
import { Switches } from "./switches.js";

// Outlives the view, so that a look at the calls does not lose the place.
let lastShown = "Switches";

export function FaultsView(): VNode {
  const [shown, setShown] = useState(lastShown);
  lastShown = shown;
  return (
    <div class="stack page">
      <div class="row">
        <Tabs
          label="Part"
          options={["Switches", "Drill", "Matrix", "Mystery"]}
          value={shown}
          onChange={setShown}
        />
      </div>
      {shown === "Switches" && (
        <div class="faults">
          <DoctorCard />
          <Switches />
        </div>
      )}
      {shown === "Drill" && <DrillCard />}
      {shown === "Matrix" && <MatrixCard />}
      {shown === "Mystery" && <MysteryCard />}
    </div>
  );
}
