/** An audit of existing objects finished. */
export interface AuditEvent {
  event: "audit";
}
