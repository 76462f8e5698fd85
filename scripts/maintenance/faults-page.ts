import { writeFileSync } from "node:fs";
import { packageFile } from "../../lab/system/package-files.js";
import { faultsPage } from "./fault-reference.js";

// Run after a change to the fault table. A test fails while the page is stale.
writeFileSync(packageFile("docs/faults.md"), faultsPage());
