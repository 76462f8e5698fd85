import type { VNode } from "preact";
import { placeOf, useBlocker } from "./cycle/blocker.js";
import { FaultBanner } from "./faults/fault-banner.js";
import { useLab } from "./link/store.js";

/** What must be known in every view. */
export function Banners(): VNode {
  const link = useLab((state) => state.link);
  const canReconnect = useLab(({ greeting }) => greeting !== undefined);
  const blocker = useBlocker();
  if (link === "lost") {
    return (
      <div class="banner warn" role="alert">
        <strong>The lab has stopped.</strong>
        <span>
          Start it again in the same folder, and{" "}
          {canReconnect ? "this page reconnects" : "open the address that it prints"}.
        </span>
      </div>
    );
  }
  return (
    <>
      <FaultBanner />
      {blocker && (
        <div class="banner bad" role="alert">
          <strong>Your last save is not in effect.</strong>
          <span>{[placeOf(blocker), blocker.message].filter(Boolean).join(": ")}</span>
          <a href="#cycle">Details</a>
        </div>
      )}
    </>
  );
}
