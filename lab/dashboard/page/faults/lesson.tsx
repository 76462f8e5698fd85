import type { VNode } from "preact";
import type { Fault } from "../../../faults/table.js";
import { Facts } from "../parts/layout.js";
import { Sentence } from "../parts/sentence.js";

/** A fault's row of the fault table. */
export function Lesson({ fault: { signature, cause, tell, fix } }: { fault: Fault }): VNode {
  const facts = {
    Error: signature && <code>{signature}</code>,
    Cause: <Sentence text={cause} />,
    Check: <Sentence text={tell} />,
    Fix: <Sentence text={fix} />,
  };
  return <Facts layout="list" of={facts} />;
}
