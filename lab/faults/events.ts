import type {
  DrillReport,
  MatrixCell,
  MatrixReport,
  MysteryAnswer,
  TimelineEntry,
} from "../drills/report.js";
import type { ActiveFault } from "./request.js";
import type { FaultName } from "./table.js";

export interface FaultState {
  /** The oldest first. Empty during a mystery. */
  active: ActiveFault[];
  mystery: boolean;
  /** Whether a drill is injecting and clearing the faults. */
  drill: boolean;
}

/** The set of active faults changed. */
export interface FaultEvent extends FaultState {
  event: "fault";
  /** `spent` ends `--once`, `expired` ends `--for`, and `released` ends a drill or a mystery. */
  change: "injected" | "cleared" | "replaced" | "spent" | "expired" | "released";
  /** Absent during a mystery. */
  name?: FaultName;
}

/** A drill made progress or finished. The matrix goes by the name `matrix`, and a mystery by `mystery`. */
export type DrillEvent = { event: "drill"; name: string } & DrillProgress;

export type DrillProgress =
  | { step: "started" }
  | { step: "timeline"; entry: TimelineEntry }
  | { step: "finished"; report: DrillReport }
  | { step: "cell"; cell: MatrixCell }
  | { step: "matrix-finished"; report: MatrixReport }
  | { step: "answered"; answer: MysteryAnswer }
  | { step: "stopped"; message: string };
