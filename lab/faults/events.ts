/** The set of active faults changed. */
export interface FaultEvent {
  event: "fault";
  active: { name: string }[];
}

/** A drill made progress or finished. */
export interface DrillEvent {
  event: "drill";
}
